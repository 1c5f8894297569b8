package mergemine;

import java.io.BufferedReader;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.platform.engine.FilterResult;
import org.junit.platform.engine.TestDescriptor;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.launcher.Launcher;
import org.junit.platform.launcher.LauncherDiscoveryRequest;
import org.junit.platform.launcher.PostDiscoveryFilter;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/**
 * Runs one module's units on the JUnit Platform. Each line of input is a unit, in fields between tabs: the
 * start of its report's lines, its classes with the canary last, and the tests to leave out.
 */
public class Launch {
    public static void main(String[] arguments) throws Exception {
        FileOutputStream channel = new FileOutputStream(FileDescriptor.out);
        System.setOut(System.err);
        List<String[]> units = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8))
                .lines()
                .map(line -> line.split("\t"))
                .collect(Collectors.toList());
        // Before any of the project's code runs, and could replace their files.
        units.forEach(unit -> Arrays.stream(unit[1].split(" ")).forEach(Launch::load));
        Launcher launcher = LauncherFactory.create();
        for (String[] unit : units) {
            Reporter reporter = new Reporter(channel, unit[0]);
            List<String> unwanted = Arrays.asList(unit).subList(2, unit.length);
            reporter.send("<testsuite>");
            for (String name : unit[1].split(" ")) {
                try {
                    launcher.execute(request(name, unwanted), reporter);
                } catch (RuntimeException | LinkageError error) {
                    error.printStackTrace();
                    reporter.send("<error/>");
                }
            }
            reporter.send("</testsuite>");
        }
        // Neither a thread that a test left running nor a shutdown hook holds the verdict up.
        Runtime.getRuntime().halt(0);
    }

    private static void load(String name) {
        try {
            for (Class<?> nested : Class.forName(name, false, Launch.class.getClassLoader()).getDeclaredClasses()) {
                load(nested.getName());
            }
        } catch (ClassNotFoundException | LinkageError reportedWhenItRuns) {
            return;
        }
    }

    private static LauncherDiscoveryRequest request(String name, List<String> unwanted) {
        PostDiscoveryFilter filter = test -> {
            String id = id(test);
            // One case of a Jupiter parameterized test has no name yet, so all its cases go.
            return FilterResult.includedIf(unwanted.stream().noneMatch(each -> (each + "[").startsWith(id + "[")));
        };
        return LauncherDiscoveryRequestBuilder.request()
                .selectors(DiscoverySelectors.selectClass(name))
                .filters(filter)
                // One at a time, so that a crash or hang has one culprit.
                .configurationParameter("junit.jupiter.execution.parallel.enabled", "false")
                .configurationParameter("junit.vintage.execution.parallel.enabled", "false")
                .build();
    }

    private static String id(TestDescriptor test) {
        List<Object> sources = new ArrayList<>();
        for (TestDescriptor each = test; each != null; each = each.getParent().orElse(null)) {
            sources.add(each.getSource().orElse(null));
        }
        return Reporter.className(sources) + "::" + Reporter.caseName(test.getLegacyReportingName());
    }
}
