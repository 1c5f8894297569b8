package mergemine;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import javax.inject.Inject;
import javax.inject.Named;
import org.apache.maven.AbstractMavenLifecycleParticipant;
import org.apache.maven.MavenExecutionException;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.project.MavenProject;
import org.eclipse.aether.RepositorySystem;
import org.eclipse.aether.artifact.DefaultArtifact;
import org.eclipse.aether.resolution.ArtifactRequest;
import org.eclipse.aether.resolution.ArtifactResolutionException;

/** Acts once the POMs are read: downloads a lock's artifacts, or drops the plugins that no test needs. */
@Named
public class Start extends AbstractMavenLifecycleParticipant {
    private static final String CHECKS =
            "(.*-)?(enforcer|checkstyle|pmd|spotbugs|findbugs|spotless|rat|license|jacoco|cobertura|sniffer"
                    + "|formatter|format|fmt|impsort|prettier|sortpom|tidy|japicmp|revapi|forbiddenapis|modernizer"
                    + "|javadoc|source|gpg|buildnumber|remote-resources|toolchains|artifact|flatten|versions)(-.*)?";

    @Inject private RepositorySystem repositories;

    @Override
    public void afterProjectsRead(MavenSession session) throws MavenExecutionException {
        Properties options = session.getUserProperties();
        if (options.containsKey("mergemine.fetch")) {
            fetch(session, options.getProperty("mergemine.fetch"));
        } else if (!options.containsKey("mergemine.resolve")) {
            for (MavenProject project : session.getProjects()) {
                project.getBuild().getPlugins().removeIf(plugin -> plugin.getArtifactId().matches(CHECKS));
            }
        }
    }

    private void fetch(MavenSession session, String list) throws MavenExecutionException {
        try {
            MavenProject project = session.getTopLevelProject();
            List<ArtifactRequest> requests = new ArrayList<>();
            for (String line : Files.readAllLines(Paths.get(list))) {
                DefaultArtifact artifact = new DefaultArtifact(line.replace("::", ":"));
                requests.add(new ArtifactRequest(artifact, project.getRemoteProjectRepositories(), null));
            }
            repositories.resolveArtifacts(session.getRepositorySession(), requests);
        } catch (IOException | ArtifactResolutionException error) {
            throw new MavenExecutionException(error.getMessage(), error);
        }
    }
}
