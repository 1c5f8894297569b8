package mergemine;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.List;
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

/** Downloads a list of artifacts, as Maven itself would. */
@Named
public class Fetch extends AbstractMavenLifecycleParticipant {
    @Inject private RepositorySystem repositories;

    @Override
    public void afterProjectsRead(MavenSession session) throws MavenExecutionException {
        String list = session.getUserProperties().getProperty("mergemine.fetch");
        if (list == null) {
            return;
        }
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
