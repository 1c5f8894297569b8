package mergemine;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.List;
import java.util.Properties;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.inject.Inject;
import javax.inject.Named;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.plugin.MojoExecution;
import org.apache.maven.plugin.PluginParameterExpressionEvaluator;
import org.apache.maven.project.MavenProject;
import org.codehaus.plexus.component.configurator.expression.ExpressionEvaluationException;
import org.codehaus.plexus.util.xml.Xpp3Dom;
import org.eclipse.aether.artifact.Artifact;
import org.eclipse.aether.graph.Dependency;

/** Writes down, as XML, how Maven would compile and test the current module. */
@Named
public class Description {
    private static final Pattern EXPRESSION = Pattern.compile("[$@]\\{([^}]*)}");

    @Inject private Libraries libraries;

    void write(MavenSession session, List<MojoExecution> steps, boolean generates) throws IOException {
        MavenProject project = session.getCurrentProject();
        Xpp3Dom module = new Xpp3Dom("module");
        add(module, "name", project.getGroupId() + ":" + project.getArtifactId());
        add(module, "version", project.getVersion());
        add(module, "folder", project.getBasedir());
        add(module, "build", project.getBuild().getDirectory());
        add(module, "classes", project.getBuild().getOutputDirectory());
        add(module, "testClasses", project.getBuild().getTestOutputDirectory());
        add(module, "generates", generates);
        project.getCompileSourceRoots().forEach(root -> add(module, "sources", root));
        project.getTestCompileSourceRoots().forEach(root -> add(module, "testSources", root));
        project.getResources().forEach(resource -> add(module, "resources", resource.getDirectory()));
        for (MojoExecution step : steps) {
            if (step.getArtifactId().matches("maven-(compiler|surefire)-plugin")) {
                PluginParameterExpressionEvaluator values = new PluginParameterExpressionEvaluator(session, step);
                Xpp3Dom settings = evaluated(step.getGoal(), step.getConfiguration(), values);
                module.addChild(settings);
                for (Dependency processor : libraries.processors(session, settings)) {
                    add(settings, "processorPath", processor.getArtifact().getFile());
                }
            }
        }
        for (Dependency dependency : libraries.forTests(session)) {
            Artifact artifact = dependency.getArtifact();
            Xpp3Dom library = add(module, "library", artifact.getFile());
            library.setAttribute("name", artifact.getGroupId() + ":" + artifact.getArtifactId());
            library.setAttribute("scope", dependency.getScope());
        }
        Properties options = session.getUserProperties();
        String name = String.format("%05d.xml", session.getProjects().indexOf(project));
        Files.write(
                Paths.get(options.getProperty("mergemine.descriptions"), name),
                module.toString().getBytes(StandardCharsets.UTF_8));
    }

    private static Xpp3Dom add(Xpp3Dom parent, String name, Object value) {
        Xpp3Dom child = new Xpp3Dom(name);
        child.setValue(String.valueOf(value));
        parent.addChild(child);
        return child;
    }

    private static Xpp3Dom evaluated(String name, Xpp3Dom raw, PluginParameterExpressionEvaluator values) {
        Xpp3Dom result = new Xpp3Dom(name);
        String value = fill(raw.getValue(), values);
        value = value.isEmpty() ? fill(raw.getAttribute("default-value"), values) : value;
        for (Xpp3Dom child : raw.getChildren()) {
            result.addChild(evaluated(child.getName(), child, values));
        }
        result.setValue(raw.getChildCount() == 0 ? value : null);
        return result;
    }

    /** A property that only a dropped plugin sets, such as a coverage agent's, comes out empty. */
    private static String fill(String text, PluginParameterExpressionEvaluator values) {
        StringBuffer result = new StringBuffer();
        Matcher matcher = EXPRESSION.matcher(text == null ? "" : text);
        while (matcher.find()) {
            Object value;
            try {
                value = values.evaluate("${" + matcher.group(1) + "}");
            } catch (ExpressionEvaluationException error) {
                value = null;
            }
            boolean plain = value instanceof String || value instanceof java.io.File;
            String known = plain ? EXPRESSION.matcher(value.toString()).replaceAll("") : "";
            matcher.appendReplacement(result, Matcher.quoteReplacement(known));
        }
        return matcher.appendTail(result).toString().trim();
    }
}
