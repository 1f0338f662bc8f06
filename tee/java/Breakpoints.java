import com.sun.jdi.AbsentInformationException;
import com.sun.jdi.Location;
import com.sun.jdi.Method;
import com.sun.jdi.ReferenceType;
import com.sun.jdi.VirtualMachine;
import com.sun.jdi.request.BreakpointRequest;
import com.sun.jdi.request.ClassPrepareRequest;
import com.sun.jdi.request.EventRequestManager;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Breakpoints, each set in its classes as soon as the JVM has loaded them. */
final class Breakpoints {
    static final class Breakpoint {
        int id;
        String condition;
        int line; // 0 for the start of a method
        List<ClassIndex.Code> methods;
        final Map<Location, BreakpointRequest> requests = new HashMap<>();
    }

    private final VirtualMachine vm;
    private final EventRequestManager manager;
    private final ClassIndex index;
    private final Map<Integer, Breakpoint> all = new HashMap<>();
    private final Set<String> watched = new HashSet<>();

    Breakpoints(VirtualMachine vm, ClassIndex index) {
        this.vm = vm;
        this.index = index;
        manager = vm.eventRequestManager();
    }

    private void findLine(Breakpoint breakpoint, String file, int line) {
        List<ClassIndex.Code> inFile = index.methods.stream()
            .filter(code -> index.files.get(code.owner).equals(file)).collect(Collectors.toList());
        breakpoint.line = inFile.stream().flatMap(code -> code.lines.tailSet(line).stream())
            .min(Integer::compare).orElseThrow(() -> new IllegalArgumentException(
                "the package has no code for " + file + " at line " + line + " or after it"));
        inFile.removeIf(code -> !code.lines.contains(breakpoint.line));
        breakpoint.methods = inFile;
    }

    private void findMethod(Breakpoint breakpoint, String name) {
        String ending = "." + name.replace('$', '.');
        breakpoint.methods = index.methods.stream()
            .filter(code -> ("." + code.owner + "." + code.name).replace('$', '.').endsWith(ending))
            .collect(Collectors.toList());
    }

    Object add(int id, String file, int line, String method, String condition) {
        Breakpoint breakpoint = new Breakpoint();
        breakpoint.id = id;
        breakpoint.condition = condition;
        if (file.isEmpty()) {
            findMethod(breakpoint, method);
        } else {
            findLine(breakpoint, file, line);
        }
        if (breakpoint.methods.isEmpty()) {
            return Json.object("pending", true);
        }
        all.put(id, breakpoint);
        breakpoint.methods.forEach(code -> watch(code.owner));
        arm();
        ClassIndex.Code first = breakpoint.methods.get(0);
        return Json.object("file", index.files.get(first.owner),
                           "line", breakpoint.line > 0 ? breakpoint.line : first.lines.first());
    }

    private void watch(String owner) {
        if (watched.add(owner)) {
            ClassPrepareRequest request = manager.createClassPrepareRequest();
            request.addClassFilter(owner);
            Execution.enable(request);
        }
    }

    void delete(int id) {
        Breakpoint breakpoint = all.remove(id);
        if (breakpoint != null) {
            manager.deleteEventRequests(new ArrayList<>(breakpoint.requests.values()));
        }
    }

    /** Null for one that was deleted after the JVM had hit it. */
    Breakpoint of(BreakpointRequest request) {
        return request != null && request.isEnabled() ? all.get(request.getProperty("id")) : null;
    }

    /** Sets whatever is not yet set in the classes that are loaded. */
    void arm() {
        for (Breakpoint breakpoint : all.values()) {
            for (ClassIndex.Code code : breakpoint.methods) {
                for (ReferenceType type : vm.classesByName(code.owner)) {
                    if (type.isPrepared()) {
                        type.methods().stream()
                            .filter(method -> method.name().equals(code.name) && !method.isBridge())
                            .forEach(method -> set(breakpoint, method));
                    }
                }
            }
        }
    }

    /** A `for` has code for its line in two places and is hit at the first, as in jdb. */
    private void set(Breakpoint breakpoint, Method method) {
        try {
            List<Location> places = breakpoint.line > 0 ? method.locationsOfLine(breakpoint.line)
                                                        : method.allLineLocations();
            if (!places.isEmpty() && !breakpoint.requests.containsKey(places.get(0))) {
                BreakpointRequest request = manager.createBreakpointRequest(places.get(0));
                request.putProperty("id", breakpoint.id);
                Execution.enable(request);
                breakpoint.requests.put(places.get(0), request);
            }
        } catch (AbsentInformationException overload) {
            // The index has only methods with lines, so this is another of the same name.
        }
    }
}
