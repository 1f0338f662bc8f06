import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordedFrame;
import jdk.jfr.consumer.RecordedThread;
import jdk.jfr.consumer.RecordingFile;

/**
 * Prints the stacks in a file of JDK Flight Recorder, one a line. The fields, between tabs, are a
 * count, the kernel's id of the thread, and for each frame from the outermost its method, file and line.
 */
public class JavaStacks {
    /** The recorder has no file names, so this is the one that convention gives. */
    private static String fileOf(String type) {
        return type.replaceFirst("\\$.*", "").replace('.', '/') + ".java";
    }

    private static String describe(RecordedThread thread, RecordedEvent sample) {
        StringBuilder text = new StringBuilder().append(thread.getOSThreadId());
        List<RecordedFrame> frames = sample.getStackTrace().getFrames();

        if (sample.getStackTrace().isTruncated()) {
            text.append("\t[truncated]\t\t0");
        }
        for (int i = frames.size() - 1; i >= 0; i--) {
            RecordedFrame frame = frames.get(i);
            String type = frame.getMethod().getType().getName();

            if (!frame.getMethod().isHidden()) {
                text.append('\t').append(type).append('.').append(frame.getMethod().getName());
                text.append('\t').append(fileOf(type)).append('\t').append(Math.max(frame.getLineNumber(), 0));
            }
        }
        return text.toString();
    }

    public static void main(String[] arguments) throws IOException {
        Map<String, Integer> counts = new TreeMap<>();
        Path path = Path.of(arguments[0]);

        // A JVM that is killed leaves its file empty.
        if (Files.size(path) == 0) {
            return;
        }
        try (RecordingFile file = new RecordingFile(path)) {
            while (file.hasMoreEvents()) {
                RecordedEvent event = file.readEvent();
                boolean isSample = event.getEventType().getName().equals("jdk.ExecutionSample");
                RecordedThread thread = isSample ? event.getThread("sampledThread") : null;

                if (thread != null && event.getStackTrace() != null) {
                    counts.merge(describe(thread, event), 1, Integer::sum);
                }
            }
        }
        for (Map.Entry<String, Integer> stack : counts.entrySet()) {
            System.out.write((stack.getValue() + "\t" + stack.getKey() + "\n").getBytes(StandardCharsets.UTF_8));
        }
        System.out.flush();
    }
}
