import com.sun.jdi.ThreadReference;
import com.sun.jdi.VMDisconnectedException;
import com.sun.jdi.Value;
import com.sun.jdi.VirtualMachine;
import com.sun.jdi.event.EventSet;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

/**
 * Java's adapter, whose protocol tee/run/backend.h describes, and whose arguments Launch does. It
 * debugs the application through JDI, as jdb does, and runs on Java 8 and later. Other threads only
 * wait, and hand their work to the first.
 */
public final class Adapter {
    private static final int OUTPUT_MILLISECONDS = 20;

    private interface Work {
        void run() throws Exception;
    }

    private final BlockingQueue<Work> queue = new LinkedBlockingQueue<>();
    private final Process application;
    private Execution execution;

    private Adapter(Process application) {
        this.application = application;
    }

    public static void main(String[] words) throws Exception {
        Launch launch = new Launch(words);
        Adapter adapter = new Adapter(launch.start());
        System.out.println();
        adapter.inBackground(() -> adapter.readEvents(launch));
        adapter.inBackground(adapter::readRequests);
        adapter.serve();
        System.exit(0);
    }

    private void inBackground(Work work) {
        Thread thread = new Thread(() -> {
            try {
                work.run();
            } catch (VMDisconnectedException ended) {
                // Its exit status follows.
            } catch (Exception | LinkageError fault) {
                System.err.println(fault + "\nJava's debugger needs a whole JDK, not a JRE.");
                System.exit(1);
            }
        });
        thread.setDaemon(true);
        thread.start();
    }

    private void readEvents(Launch launch) throws Exception {
        ClassIndex index = launch.index();
        VirtualMachine vm = launch.connect(application);
        Execution made = new Execution(vm, index, this::send);
        queue.add(() -> execution = made);
        for (;;) {
            EventSet events = vm.eventQueue().remove();
            if (!made.passOver(events)) {
                queue.add(() -> made.add(events));
            }
        }
    }

    private void readRequests() throws IOException {
        BufferedReader in = new BufferedReader(new InputStreamReader(System.in, "US-ASCII"));
        for (String line; (line = in.readLine()) != null;) {
            String[] words = line.split("\t", -1);
            for (int i = 0; i < words.length; i++) {
                words[i] = URLDecoder.decode(words[i], "UTF-8");
            }
            boolean interrupts = words[0].equals("interrupt");
            queue.add(interrupts ? () -> execution.interrupt() : () -> reply(words));
        }
        System.exit(1);
    }

    private void serve() throws Exception {
        while (application.isAlive()) {
            Work work = queue.poll(passOutput() ? 0 : OUTPUT_MILLISECONDS, TimeUnit.MILLISECONDS);
            try {
                if (work != null) {
                    work.run();
                    execution.handleEvents();
                }
            } catch (VMDisconnectedException ended) {
                // Its exit status follows.
            }
        }
        send(Json.object("event", "exited", "status", application.exitValue()));
    }

    private boolean pass(InputStream stream, int number) throws IOException {
        byte[] bytes = new byte[stream.available()];
        int length = bytes.length > 0 ? stream.read(bytes) : 0;
        if (length > 0) {
            System.out.println(Json.write(Json.object("event", "output", "stream", number,
                "text", new String(bytes, 0, length, StandardCharsets.ISO_8859_1))));
        }
        return length > 0;
    }

    private boolean passOutput() {
        try {
            return pass(application.getInputStream(), 1) | pass(application.getErrorStream(), 2);
        } catch (IOException fault) {
            throw new UncheckedIOException(fault);
        }
    }

    /** What the application printed before goes first. */
    private void send(Object message) {
        passOutput();
        System.out.println(Json.write(message));
    }

    private void reply(String[] words) {
        try {
            send(Json.object("reply", answer(words)));
        } catch (VMDisconnectedException ended) {
            // The exit that follows ends the wait for a reply.
        } catch (Exception fault) {
            boolean worded = fault instanceof IllegalArgumentException;
            send(Json.object("error", worded ? fault.getMessage() : fault.toString()));
        }
    }

    private Object answer(String[] words) throws Exception {
        switch (words[0]) {
        case "break":
            return execution.breakpoints.add(Integer.parseInt(words[1]), words[2],
                                             Integer.parseInt(words[3]), words[4], words[5]);
        case "delete":
            execution.breakpoints.delete(Integer.parseInt(words[1]));
            return null;
        case "threads":
            return execution.threads();
        case "resume":
            execution.resume(Integer.parseInt(words[1]), Integer.parseInt(words[2]), words[3]);
            return null;
        default:
            ThreadReference thread = execution.thread(Integer.parseInt(words[1]));
            return execution.undisturbed(() -> answerAt(thread, Integer.parseInt(words[2]), words));
        }
    }

    private Object answerAt(ThreadReference thread, int level, String[] words) throws Exception {
        Values values = execution.values;
        int frames = thread.frameCount() - level;
        if (words[0].equals("stack")) {
            List<Object> stack = new ArrayList<>();
            int count = Math.min(frames, Integer.parseInt(words[3]));
            if (count > 0) {
                thread.frames(level, count)
                    .forEach(frame -> stack.add(execution.describe(frame.location())));
            }
            return stack;
        }
        if (frames <= 0) {
            throw new IllegalArgumentException("the thread has no such frame");
        }
        if (words[0].equals("locals")) {
            return values.locals(thread, level);
        }
        if (words[0].equals("children")) {
            return values.children(Integer.parseInt(words[3]), Integer.parseInt(words[4]),
                                   Integer.parseInt(words[5]));
        }
        Value value = new Evaluator(thread, level).evaluate(words[words.length - 1]);
        return words[0].equals("assign") ? values.assign(Integer.parseInt(words[3]), value)
                                         : values.describe(words[3], value);
    }
}
