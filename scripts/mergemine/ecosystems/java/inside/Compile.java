package mergemine;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import javax.tools.Diagnostic;
import javax.tools.DiagnosticListener;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileObject;
import javax.tools.StandardJavaFileManager;
import javax.tools.ToolProvider;

/**
 * Runs javac for each job, in one JVM. A job is a folder with the lists `options` and `sources`; it gains
 * `compiled` if it succeeds. With a file named `lenient`, sources that have errors are left out until it does.
 */
public class Compile {
    public static void main(String[] jobs) throws IOException {
        for (String job : jobs) {
            List<String> options = Files.readAllLines(Paths.get(job, "options"));
            List<String> sources = new ArrayList<>(Files.readAllLines(Paths.get(job, "sources")));
            Set<String> faulty = new HashSet<>();
            boolean done;
            do {
                done = sources.isEmpty() || compile(options, sources, faulty);
            } while (!done && new File(job, "lenient").exists() && sources.removeAll(faulty));
            if (done) {
                Files.write(Paths.get(job, "compiled"), sources);
            }
        }
    }

    private static boolean compile(List<String> options, List<String> sources, Set<String> faulty)
            throws IOException {
        JavaCompiler javac = ToolProvider.getSystemJavaCompiler();
        DiagnosticListener<JavaFileObject> errors = diagnostic -> {
            if (diagnostic.getKind() == Diagnostic.Kind.ERROR) {
                System.err.println(diagnostic);
                faulty.add(diagnostic.getSource() == null ? "" : diagnostic.getSource().getName());
            }
        };
        try (StandardJavaFileManager files = javac.getStandardFileManager(null, null, null)) {
            return javac.getTask(null, files, errors, options, null, files.getJavaFileObjectsFromStrings(sources))
                    .call();
        } catch (RuntimeException error) {
            // An option that this JDK lacks, or an annotation processor that crashed.
            System.err.println(error);
            return false;
        }
    }
}
