package mergemine;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Arrays;
import java.util.List;
import java.util.Properties;
import javax.inject.Inject;
import javax.inject.Named;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.lifecycle.LifecycleExecutionException;
import org.apache.maven.model.Resource;
import org.apache.maven.plugin.MojoExecution;
import org.apache.maven.plugin.MojoExecutionRunner;
import org.apache.maven.plugin.MojosExecutionStrategy;
import org.apache.maven.project.MavenProject;
import org.eclipse.sisu.Priority;

/** Takes over `mvn test`: runs what prepares a module's sources and resources, then describes it. */
@Named
@Priority(100)
public class Lifecycle implements MojosExecutionStrategy {
    private static final List<String> COMPILING = Arrays.asList("compile", "process-classes");
    private static final List<String> TESTING = Arrays.asList("test-compile", "process-test-classes", "test");

    @Inject private Description description;

    @Override
    public void execute(List<MojoExecution> steps, MavenSession session, MojoExecutionRunner runner) {
        MavenProject project = session.getCurrentProject();
        Properties options = session.getUserProperties();
        // Some plugins choose downloads as they run, so resolving runs them all, on a tree with no code.
        boolean resolving = options.containsKey("mergemine.resolve");
        if (!resolving && !isWanted(project, session)) {
            return;
        }
        // Other modules then find this one in its output folders, not in a repository.
        project.addLifecyclePhase("compile");
        project.addLifecyclePhase("test-compile");
        boolean generates = false;
        try {
            Files.createDirectories(Paths.get(project.getBuild().getOutputDirectory()));
            Path tests = Files.createDirectories(Paths.get(project.getBuild().getTestOutputDirectory()));
            for (MojoExecution step : steps) {
                if (resolving && "test".equals(step.getLifecyclePhase())) {
                    // Surefire fetches its provider only once it has seen a test class.
                    Files.write(tests.resolve("AnyTest.class"), new byte[0]);
                }
                if (resolving || prepares(step, project, options.containsKey("mergemine.compile"))) {
                    generates |= !step.getGoal().matches("resources|testResources");
                    run(step, runner);
                }
            }
            description.write(session, steps, generates);
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
    }

    private static void run(MojoExecution step, MojoExecutionRunner runner) {
        try {
            runner.run(step);
        } catch (LifecycleExecutionException error) {
            // Whether the tests can do without this step shows when they compile and run.
            System.err.println(error.getMessage());
        }
    }

    private static boolean prepares(MojoExecution step, MavenProject project, boolean compiles) {
        if (step.getGoal().equals("resources")) {
            return anyExists(project.getResources());
        }
        if (step.getGoal().equals("testResources")) {
            return anyExists(project.getTestResources());
        }
        String phase = step.getLifecyclePhase();
        return !TESTING.contains(phase) && (compiles || !COMPILING.contains(phase));
    }

    private static boolean anyExists(List<Resource> resources) {
        return resources.stream().anyMatch(resource -> Files.exists(Paths.get(resource.getDirectory())));
    }

    /** Whether the module, or one that depends on it, holds tests to run. */
    private static boolean isWanted(MavenProject project, MavenSession session) {
        List<String> wanted = Arrays.asList(System.getenv("MERGEMINE_MODULES").split("\n"));
        return wanted.contains(project.getBasedir().getPath())
                || session.getProjectDependencyGraph().getDownstreamProjects(project, true).stream()
                        .anyMatch(user -> wanted.contains(user.getBasedir().getPath()));
    }
}
