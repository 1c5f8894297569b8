package mergemine;

import java.io.IOException;
import java.io.InputStream;
import java.util.Map;
import javax.inject.Named;
import org.apache.maven.model.BuildBase;
import org.apache.maven.model.Model;
import org.apache.maven.model.building.DefaultModelProcessor;
import org.apache.maven.model.building.ModelProcessor;
import org.eclipse.sisu.Priority;
import org.eclipse.sisu.Typed;

/** Drops the plugins that no test needs as each POM is read, before Maven spends time on loading them. */
@Named
@Priority(100)
@Typed(ModelProcessor.class)
public class Pruning extends DefaultModelProcessor {
    private static final String UNNEEDED =
            "(.*-)?(enforcer|checkstyle|pmd|spotbugs|findbugs|spotless|rat|license|jacoco|cobertura|sniffer"
                    + "|formatter|format|fmt|impsort|prettier|sortpom|tidy|japicmp|revapi|forbiddenapis|modernizer"
                    + "|javadoc|source|gpg|buildnumber|remote-resources|toolchains|artifact|flatten|versions"
                    + "|staging|publishing|cyclonedx|spdx)(-.*)?";

    @Override
    public Model read(InputStream input, Map<String, ?> options) throws IOException {
        Model model = super.read(input, options);
        if (Boolean.getBoolean("mergemine.prune")) {
            prune(model.getBuild());
            model.getProfiles().forEach(profile -> prune(profile.getBuild()));
        }
        return model;
    }

    private static void prune(BuildBase build) {
        if (build != null) {
            build.getPlugins().removeIf(plugin -> String.valueOf(plugin.getArtifactId()).matches(UNNEEDED));
        }
    }
}
