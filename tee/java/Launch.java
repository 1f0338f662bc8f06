import com.sun.jdi.Bootstrap;
import com.sun.jdi.VirtualMachine;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.Arrays;
import java.util.List;

/**
 * Starts the application's JVM from the words JAVA FOLDER MAIN [ARGUMENT...], in the application's
 * folder. FOLDER holds the transport, its FIFOs and the list of sources.
 */
final class Launch {
    final File folder;
    private final String java;
    private final File main;
    private final List<String> arguments;

    Launch(String[] words) {
        java = words[0];
        folder = new File(words[1]);
        main = new File(words[2]);
        arguments = Arrays.asList(words).subList(3, words.length);
    }

    Process start() throws IOException {
        ProcessBuilder builder =
            new ProcessBuilder(java, "-agentlib:jdwp=transport=dt_tunan,address=" + folder);
        String parent = main.getParent() != null ? main.getParent() : ".";
        builder.command().addAll(main.getName().endsWith(".jar")
            ? Arrays.asList("-jar", main.getPath())
            : Arrays.asList("-cp", parent, main.getName().replaceFirst("\\.class$", "")));
        builder.command().addAll(arguments);
        builder.environment().merge("LD_LIBRARY_PATH", folder.getCanonicalPath(),
            (theirs, ours) -> theirs.isEmpty() ? ours : theirs + ":" + ours);
        Process application = builder.redirectInput(new File("/dev/null")).start();
        Runtime.getRuntime().addShutdownHook(new Thread(application::destroyForcibly));
        return application;
    }

    VirtualMachine connect(Process application) throws IOException {
        return Bootstrap.virtualMachineManager()
            .createVirtualMachine(new FifoConnection(folder), application);
    }

    ClassIndex index() throws IOException {
        List<String> sources = Files.readAllLines(new File(folder, "sources").toPath());
        return new ClassIndex(Paths.get("."), sources);
    }
}
