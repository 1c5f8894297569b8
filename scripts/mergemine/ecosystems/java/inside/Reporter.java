package mergemine;

import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Set;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.support.descriptor.ClassSource;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.TestPlan;

/** Writes JUnit XML as the tests run. A `testcase` opens when its test starts, so a cut shows the culprit. */
class Reporter implements TestExecutionListener {
    private final OutputStream channel;
    private final String prefix;
    private TestPlan plan;

    Reporter(OutputStream channel, String prefix) {
        this.channel = channel;
        this.prefix = prefix;
    }

    void send(String xml) {
        String encoded = Base64.getEncoder().encodeToString(xml.getBytes(StandardCharsets.UTF_8));
        try {
            channel.write(("\n" + prefix + " " + encoded + "\n").getBytes(StandardCharsets.UTF_8));
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
    }

    @Override
    public void testPlanExecutionStarted(TestPlan plan) {
        this.plan = plan;
    }

    @Override
    public void executionStarted(TestIdentifier test) {
        if (test.isTest()) {
            send(opening(test));
        }
    }

    @Override
    public void executionSkipped(TestIdentifier test, String reason) {
        reportAll(test, "<skipped/>");
    }

    @Override
    public void executionFinished(TestIdentifier test, TestExecutionResult result) {
        boolean failed = result.getStatus() == TestExecutionResult.Status.FAILED;
        boolean aborted = result.getStatus() == TestExecutionResult.Status.ABORTED;
        if (failed) {
            System.err.println("FAILED " + test.getUniqueId());
            result.getThrowable().ifPresent(Reporter::log);
        }
        if (test.isTest()) {
            send((failed ? "<failure/>" : aborted ? "<skipped/>" : "") + "</testcase>");
            // JUnit 4 makes this test up for a class that it cannot set up.
            if (failed && test.getLegacyReportingName().startsWith("initializationError")) {
                send("<error/>");
            }
        } else if (failed || aborted) {
            reportAll(test, failed ? "<error/>" : "<skipped/>");
        }
    }

    /** What befalls a class befalls its tests. Where they have no names yet, it befalls the unit. */
    private void reportAll(TestIdentifier test, String outcome) {
        Set<TestIdentifier> children = plan.getChildren(test);
        if (test.isTest()) {
            send(opening(test) + outcome + "</testcase>");
        } else if (children.isEmpty() && outcome.equals("<error/>")) {
            send(outcome);
        }
        children.forEach(child -> reportAll(child, outcome));
    }

    private String opening(TestIdentifier test) {
        List<Object> sources = new ArrayList<>();
        for (TestIdentifier each = test; each != null; each = plan.getParent(each).orElse(null)) {
            sources.add(each.getSource().orElse(null));
        }
        String name = caseName(test.getLegacyReportingName());
        return "<testcase classname=" + quoted(className(sources)) + " name=" + quoted(name) + ">";
    }

    /** The class that runs the test, which need not be the one that declares it. */
    static String className(List<Object> innermostFirst) {
        return innermostFirst.stream()
                .filter(ClassSource.class::isInstance)
                .map(source -> ((ClassSource) source).getClassName().replaceFirst(".*\\.", ""))
                .findFirst()
                .orElse("");
    }

    /** Without identity hashes, which differ from run to run, and with escapes for what XML cannot hold. */
    static String caseName(String name) {
        StringBuilder result = new StringBuilder();
        name.replaceFirst("^([^\\[(]*)\\(\\)", "$1")
                .replaceAll("(?<=\\S)(\\$\\$Lambda[$/0-9a-fx]*)?@[0-9a-f]{5,8}\\b", "@")
                .codePoints()
                .forEach(c -> {
                    boolean unfit = c < 32 || c >= 0xD800 && c < 0xE000 || c == 0xFFFE || c == 0xFFFF;
                    result.append(unfit ? String.format("\\u%04x", c) : new String(Character.toChars(c)));
                });
        return result.toString();
    }

    private static String quoted(String text) {
        return '"' + text.replace("&", "&amp;").replace("<", "&lt;").replace("\"", "&quot;") + '"';
    }

    private static void log(Throwable error) {
        for (int depth = 0; error != null && depth < 4; error = error.getCause(), depth++) {
            System.err.println("  " + error);
            java.util.Arrays.stream(error.getStackTrace()).limit(8).forEach(at -> System.err.println("    at " + at));
        }
    }
}
