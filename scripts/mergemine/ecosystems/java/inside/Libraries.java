package mergemine;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import javax.inject.Inject;
import javax.inject.Named;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.project.DefaultDependencyResolutionRequest;
import org.apache.maven.project.DependencyResolutionException;
import org.apache.maven.project.MavenProject;
import org.apache.maven.project.ProjectDependenciesResolver;
import org.codehaus.plexus.util.xml.Xpp3Dom;
import org.eclipse.aether.RepositorySystem;
import org.eclipse.aether.artifact.Artifact;
import org.eclipse.aether.artifact.DefaultArtifact;
import org.eclipse.aether.collection.CollectRequest;
import org.eclipse.aether.graph.Dependency;
import org.eclipse.aether.resolution.ArtifactResult;
import org.eclipse.aether.resolution.DependencyRequest;

/** Resolves the current module's class paths. What cannot be had is logged and left out. */
@Named
public class Libraries {
    private static final String JUNIT = "junit:junit";
    private static final String PLATFORM = "org.junit.platform:junit-platform-";

    @Inject private ProjectDependenciesResolver projects;
    @Inject private RepositorySystem repositories;

    /** The module's dependencies, then what the JUnit Platform needs to run its tests. */
    List<Dependency> forTests(MavenSession session) {
        List<Dependency> found = new ArrayList<>(declared(session));
        found.removeIf(each -> !"true".equals(each.getArtifact().getProperty("constitutesBuildPath", "")));
        Map<String, String> versions = new HashMap<>();
        found.forEach(each -> versions.put(name(each.getArtifact()), each.getArtifact().getVersion()));
        String platform = versions.getOrDefault(PLATFORM + "commons", "1.10.2");
        String jupiter = platform.replaceFirst("^1\\.", "5.");
        List<String> wanted = new ArrayList<>();
        wanted.add(PLATFORM + "launcher:" + platform);
        if (versions.containsKey("org.junit.jupiter:junit-jupiter-api")) {
            wanted.add("org.junit.jupiter:junit-jupiter-engine:" + jupiter);
        }
        if (versions.containsKey(JUNIT)) {
            wanted.add("org.junit.vintage:junit-vintage-engine:" + jupiter);
            // That engine needs 4.12 or later, and brings one.
            found.removeIf(each -> name(each.getArtifact()).equals(JUNIT)
                    && !each.getArtifact().getVersion().matches("4\\.1[2-9].*"));
        }
        if (versions.containsKey("org.testng:testng")) {
            wanted.add("org.junit.support:testng-engine:1.0.5");
        }
        for (String extra : session.getUserProperties().getProperty("mergemine.libraries", "").split(",")) {
            wanted.add(extra);
        }
        for (Dependency added : resolve(session, wanted)) {
            if (found.stream().noneMatch(each -> name(each.getArtifact()).equals(name(added.getArtifact())))) {
                found.add(added);
            }
        }
        return found;
    }

    List<Dependency> processors(MavenSession session, Xpp3Dom settings) {
        Xpp3Dom paths = settings.getChild("annotationProcessorPaths");
        MavenProject project = session.getCurrentProject();
        List<String> wanted = new ArrayList<>();
        for (Xpp3Dom path : paths == null ? new Xpp3Dom[0] : paths.getChildren()) {
            String name = path.getChild("groupId").getValue() + ":" + path.getChild("artifactId").getValue();
            org.apache.maven.artifact.Artifact managed = project.getManagedVersionMap().get(name + ":jar");
            if (path.getChild("version") != null) {
                wanted.add(name + ":" + path.getChild("version").getValue());
            } else if (managed != null) {
                wanted.add(name + ":" + managed.getVersion());
            }
        }
        // These only find fault with code.
        wanted.removeIf(name -> name.matches(".*(errorprone|error-prone|nullaway|checkerframework).*"));
        return resolve(session, wanted);
    }

    private List<Dependency> declared(MavenSession session) {
        MavenProject project = session.getCurrentProject();
        try {
            return projects.resolve(new DefaultDependencyResolutionRequest(project, session.getRepositorySession()))
                    .getResolvedDependencies();
        } catch (DependencyResolutionException error) {
            System.err.println(error.getMessage());
            return error.getResult().getResolvedDependencies();
        }
    }

    private List<Dependency> resolve(MavenSession session, List<String> coordinates) {
        CollectRequest request = new CollectRequest();
        request.setRepositories(session.getCurrentProject().getRemoteProjectRepositories());
        coordinates.stream()
                .filter(each -> !each.isEmpty())
                .forEach(each -> request.addDependency(new Dependency(new DefaultArtifact(each), "runtime")));
        List<ArtifactResult> results;
        try {
            results = repositories
                    .resolveDependencies(session.getRepositorySession(), new DependencyRequest(request, null))
                    .getArtifactResults();
        } catch (org.eclipse.aether.resolution.DependencyResolutionException error) {
            System.err.println(error.getMessage());
            results = error.getResult().getArtifactResults();
        }
        List<Dependency> found = new ArrayList<>();
        results.stream()
                .filter(result -> result.isResolved() && result.getArtifact().getExtension().equals("jar"))
                .forEach(result -> found.add(new Dependency(result.getArtifact(), "test")));
        return found;
    }

    private static String name(Artifact artifact) {
        return artifact.getGroupId() + ":" + artifact.getArtifactId();
    }
}
