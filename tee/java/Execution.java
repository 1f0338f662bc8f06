import com.sun.jdi.AbsentInformationException;
import com.sun.jdi.IncompatibleThreadStateException;
import com.sun.jdi.Location;
import com.sun.jdi.ThreadGroupReference;
import com.sun.jdi.ThreadReference;
import com.sun.jdi.VirtualMachine;
import com.sun.jdi.event.BreakpointEvent;
import com.sun.jdi.event.ClassPrepareEvent;
import com.sun.jdi.event.Event;
import com.sun.jdi.event.EventSet;
import com.sun.jdi.event.ExceptionEvent;
import com.sun.jdi.event.LocatableEvent;
import com.sun.jdi.event.StepEvent;
import com.sun.jdi.event.VMStartEvent;
import com.sun.jdi.request.BreakpointRequest;
import com.sun.jdi.request.EventRequest;
import com.sun.jdi.request.EventRequestManager;
import com.sun.jdi.request.ExceptionRequest;
import com.sun.jdi.request.StepRequest;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.function.Consumer;

/** Running and stopping the JVM, whose threads all stop together. */
final class Execution {
    private static final String[] JDK = {"java.*", "javax.*", "jdk.*", "sun.*", "com.sun.*"};

    final Breakpoints breakpoints;
    /** Of the present stop; null while it runs. */
    Values values;

    private final VirtualMachine vm;
    private final EventRequestManager manager;
    private final ClassIndex index;
    private final Consumer<Object> send;
    private final List<ThreadReference> numbered = new ArrayList<>();
    private final Queue<EventSet> waiting = new ArrayDeque<>();
    private ThreadReference caller;
    private volatile ThreadReference calling;
    private int deepestStop;

    Execution(VirtualMachine vm, ClassIndex index, Consumer<Object> send) {
        this.vm = vm;
        this.index = index;
        this.send = send;
        manager = vm.eventRequestManager();
        breakpoints = new Breakpoints(vm, index);
    }

    ThreadReference thread(int number) {
        return numbered.get(number - 1);
    }

    private int number(ThreadReference thread) {
        if (!numbered.contains(thread)) {
            numbered.add(thread);
        }
        return numbered.indexOf(thread) + 1;
    }

    /** The application's: the JVM's own are in other groups. */
    List<Object> threads() {
        List<Object> threads = new ArrayList<>();
        for (ThreadReference thread : vm.allThreads()) {
            ThreadGroupReference group = thread.threadGroup();
            if (group != null && group.parent() != null && !group.name().startsWith("Innocuous")) {
                threads.add(Json.object("id", number(thread), "name", thread.name()));
            }
        }
        return threads;
    }

    Object describe(Location location) {
        String owner = location.declaringType().name();
        String file = index.files.get(owner);
        boolean own = file != null && location.lineNumber() > 0;
        try {
            file = own ? file : location.lineNumber() > 0 ? location.sourceName() : null;
        } catch (AbsentInformationException generated) {
            file = null;
        }
        return Json.object("function", owner + "." + location.method().name(), "file", file,
                           "line", location.lineNumber(), "own", own);
    }

    /** For work that may call methods in the JVM, where an event would stop the call for ever. */
    <T> T undisturbed(Callable<T> work) throws Exception {
        manager.stepRequests().forEach(EventRequest::disable);
        calling = caller;
        try {
            return work.call();
        } finally {
            calling = null;
            manager.stepRequests().forEach(EventRequest::enable);
            breakpoints.arm();
        }
    }

    /** For the thread that receives events: lets a call of ours go on, if this is from one. */
    boolean passOver(EventSet events) {
        Event event = events.eventIterator().nextEvent();
        ThreadReference thread = event instanceof LocatableEvent ? ((LocatableEvent) event).thread()
            : event instanceof ClassPrepareEvent ? ((ClassPrepareEvent) event).thread() : null;
        boolean ours = thread != null && thread.equals(calling);
        if (ours) {
            events.resume();
        }
        return ours;
    }

    /**
     * An event holds only its own thread, and the others are stopped when its turn comes. Were two
     * events each to hold all, neither's thread could call a method.
     */
    static void enable(EventRequest request) {
        request.setSuspendPolicy(EventRequest.SUSPEND_EVENT_THREAD);
        request.enable();
    }

    private void step(ThreadReference thread, int depth) {
        manager.deleteEventRequests(manager.stepRequests());
        StepRequest request = manager.createStepRequest(thread, StepRequest.STEP_LINE, depth);
        for (String classes : JDK) {
            request.addClassExclusionFilter(classes);
        }
        enable(request);
    }

    void resume(int number, int level, String how) throws IncompatibleThreadStateException {
        boolean out = how.equals("finish");
        if (!how.equals("continue")) {
            deepestStop = out ? thread(number).frameCount() - level - 1 : Integer.MAX_VALUE;
            step(thread(number), out ? StepRequest.STEP_OUT
                : how.equals("next") ? StepRequest.STEP_OVER : StepRequest.STEP_INTO);
        }
        values.release();
        values = null;
        vm.resume();
    }

    void interrupt() {
        if (values == null && !numbered.isEmpty()) {
            vm.suspend();
            List<ThreadReference> living = vm.allThreads();
            threads();
            caller = null;
            stop(numbered.stream().filter(living::contains).findFirst().orElse(living.get(0)),
                 Json.object("reason", "interrupt"));
        }
    }

    private void stop(ThreadReference thread, Map<String, Object> event) {
        manager.deleteEventRequests(manager.stepRequests());
        values = new Values(caller);
        event.putAll(Json.object("event", "stopped", "thread", number(thread)));
        send.accept(event);
    }

    void add(EventSet events) {
        if (events.suspendPolicy() != EventRequest.SUSPEND_NONE) {
            waiting.add(events);
        }
    }

    void handleEvents() throws Exception {
        while (values == null && !waiting.isEmpty()) {
            EventSet events = waiting.remove();
            Map<String, Object> stop = null;
            vm.suspend();
            events.resume();
            for (Event event : events) {
                Map<String, Object> reason = judge(event);
                stop = reason != null && (stop == null || event instanceof BreakpointEvent)
                    ? reason : stop;
            }
            if (stop != null) {
                stop(caller, stop);
            } else {
                vm.resume();
            }
        }
    }

    /** The members of the stop, if the event is a reason for one. */
    private Map<String, Object> judge(Event event) throws Exception {
        if (event instanceof ClassPrepareEvent) {
            breakpoints.arm();
        } else if (event instanceof VMStartEvent) {
            caller = ((VMStartEvent) event).thread();
            ExceptionRequest uncaught = manager.createExceptionRequest(null, false, true);
            uncaught.addThreadFilter(caller);
            enable(uncaught);
            return Json.object("reason", "entry");
        } else if (event instanceof ExceptionEvent) {
            caller = ((ExceptionEvent) event).thread();
            return Json.object("reason", "crash",
                               "detail", Values.explain(((ExceptionEvent) event).exception()));
        } else if (event instanceof BreakpointEvent) {
            return judgeBreakpoint((BreakpointEvent) event);
        } else if (event instanceof StepEvent && manager.stepRequests().contains(event.request())) {
            return judgeStep((StepEvent) event);
        }
        return null;
    }

    /** A condition that fails stops it. */
    private Map<String, Object> judgeBreakpoint(BreakpointEvent event) {
        Breakpoints.Breakpoint hit = breakpoints.of((BreakpointRequest) event.request());
        if (hit == null) {
            return null;
        }
        Map<String, Object> stop = Json.object("reason", "breakpoint", "breakpoint", hit.id);
        caller = event.thread();
        try {
            return hit.condition.isEmpty()
                || undisturbed(() -> new Evaluator(caller, 0).test(hit.condition)) ? stop : null;
        } catch (Exception fault) {
            stop.put("detail", "its condition failed: " + fault.getMessage());
            return stop;
        }
    }

    /** A step ends only in the application's own code. */
    private Map<String, Object> judgeStep(StepEvent event) throws Exception {
        caller = event.thread();
        if (caller.frameCount() > Math.max(deepestStop, 1)) {
            step(caller, StepRequest.STEP_OUT);
        } else if (!index.files.containsKey(event.location().declaringType().name())) {
            deepestStop = Integer.MAX_VALUE;
            step(caller, StepRequest.STEP_INTO);
        } else {
            return Json.object("reason", "step");
        }
        return null;
    }
}
