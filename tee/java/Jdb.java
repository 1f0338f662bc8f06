import com.sun.jdi.Bootstrap;
import com.sun.jdi.VirtualMachine;
import com.sun.jdi.connect.LaunchingConnector;
import com.sun.jdi.connect.Transport;
import java.io.File;
import java.io.IOException;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** The JDK's own jdb, with a connector for Launch. Its arguments are Launch's. */
public final class Jdb implements LaunchingConnector {
    private static Launch launch;

    public static void main(String[] words) throws Exception {
        launch = new Launch(words);
        String[] options = {"-connect", "tunan:main=application", "-sourcepath", sourcePath()};
        Class.forName("com.sun.tools.example.debug.tty.TTY").getMethod("main", String[].class)
            .invoke(null, (Object) options);
    }

    /** The folders that the sources' packages begin in. */
    private static String sourcePath() throws IOException {
        Set<String> roots = new TreeSet<>();
        launch.index().files.forEach((owner, file) -> {
            File root = new File(launch.folder, "project/" + file);
            for (int depth = owner.split("\\.").length; depth > 0 && root != null; depth--) {
                root = root.getParentFile();
            }
            roots.add(String.valueOf(root));
        });
        return String.join(":", roots);
    }

    @Override
    public String name() {
        return "tunan";
    }

    @Override
    public String description() {
        return "Starts the application, and reaches it through FIFOs";
    }

    @Override
    public Transport transport() {
        return this::name;
    }

    /** jdb's `run` needs a `main`. */
    @Override
    public Map<String, Argument> defaultArguments() {
        return Bootstrap.virtualMachineManager().defaultConnector().defaultArguments();
    }

    @Override
    public VirtualMachine launch(Map<String, ? extends Argument> ignored) throws IOException {
        return launch.connect(launch.start());
    }
}
