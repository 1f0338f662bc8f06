import com.sun.jdi.BooleanValue;
import com.sun.jdi.IncompatibleThreadStateException;
import com.sun.jdi.InvocationException;
import com.sun.jdi.ReferenceType;
import com.sun.jdi.ThreadReference;
import com.sun.jdi.Value;
import com.sun.jdi.VirtualMachine;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Expressions, by jdb's own parser. That is reached by reflection, since no one set of javac's
 * options gives access to it in both Java 8 and later.
 */
final class Evaluator {
    private static final String PARSER = "com.sun.tools.example.debug.expr.ExpressionParser";
    private static final Pattern UNKNOWN = Pattern.compile("Name unknown: (\\w+).*");
    private static final String OUTSIDE_QUOTES = "(?=(?:[^\"]*\"[^\"]*\")*[^\"]*$)";

    private final ThreadReference thread;
    private final int level;

    Evaluator(ThreadReference thread, int level) {
        this.thread = thread;
        this.level = level;
    }

    /** Where the operator is, outside brackets and quotes, or -1. */
    private static int find(String text, String operator) {
        int depth = 0;
        char quote = 0;
        for (int i = 0; i < text.length(); i++) {
            char next = text.charAt(i);
            if (quote != 0) {
                i += next == '\\' ? 1 : 0;
                quote = next == quote ? 0 : quote;
            } else if (next == '"' || next == '\'') {
                quote = next;
            } else if (depth == 0 && text.startsWith(operator, i)) {
                return i;
            } else {
                depth += next == '(' || next == '[' ? 1 : next == ')' || next == ']' ? -1 : 0;
            }
        }
        return -1;
    }

    boolean test(String text) throws Exception {
        Value value = evaluate(text);
        if (!(value instanceof BooleanValue)) {
            throw new IllegalArgumentException(text.trim() + " is not true or false");
        }
        return ((BooleanValue) value).value();
    }

    /** jdb has no `||` and no `&&`, which conditions need. */
    Value evaluate(String expression) throws Exception {
        VirtualMachine vm = thread.virtualMachine();
        String text = expression.trim();
        int or = find(text, "||");
        int and = find(text, "&&");
        if (or >= 0) {
            return vm.mirrorOf(test(text.substring(0, or)) || test(text.substring(or + 2)));
        }
        if (and >= 0) {
            return vm.mirrorOf(test(text.substring(0, and)) && test(text.substring(and + 2)));
        }
        int last = text.length() - 1;
        boolean bracketed = text.startsWith("(") && find(text.substring(1), ")") == last - 1;
        return bracketed ? evaluate(text.substring(1, last)) : askWithFullNames(text);
    }

    /** jdb knows a static member, or a class, only by its full name. Null for another name. */
    private String qualify(String name) throws IncompatibleThreadStateException {
        String here = thread.frame(level).location().declaringType().name();
        VirtualMachine vm = thread.virtualMachine();
        for (String owner = here; !owner.isEmpty(); owner = owner.replaceFirst("\\$?[^$]*$", "")) {
            for (ReferenceType type : vm.classesByName(owner)) {
                if (type.fieldByName(name) != null || !type.methodsByName(name).isEmpty()) {
                    return owner + "." + name;
                }
            }
        }
        return Stream.of(here + "$", here.replaceFirst("[^.]*$", ""), "java.lang.", "java.util.")
            .map(prefix -> prefix + name).filter(full -> !vm.classesByName(full).isEmpty())
            .findFirst().orElse(null);
    }

    private Value askWithFullNames(String text) throws Exception {
        try {
            return askJdb(text);
        } catch (IllegalArgumentException refusal) {
            Matcher unknown = UNKNOWN.matcher(refusal.getMessage());
            String full = unknown.matches() ? qualify(unknown.group(1)) : null;
            String longer = full == null ? text : text.replaceAll(
                "(?<![\\w.$])" + unknown.group(1) + "\\b" + OUTSIDE_QUOTES,
                Matcher.quoteReplacement(full));
            if (longer.equals(text) || full.startsWith(unknown.group(1) + ".")) {
                throw refusal;
            }
            return askWithFullNames(longer);
        }
    }

    private Value askJdb(String text) throws Exception {
        Class<?> getter = Class.forName(PARSER + "$GetFrame");
        Object frame = Proxy.newProxyInstance(Evaluator.class.getClassLoader(),
            new Class<?>[] {getter}, (proxy, method, arguments) -> thread.frame(level));
        try {
            return (Value) Class.forName(PARSER)
                .getMethod("evaluate", String.class, VirtualMachine.class, getter)
                .invoke(null, text, thread.virtualMachine(), frame);
        } catch (InvocationTargetException wrapped) {
            Throwable cause = wrapped.getCause();
            String why = cause instanceof InvocationException
                ? "it threw " + Values.explain(((InvocationException) cause).exception())
                : cause.getMessage() != null ? cause.getMessage() : cause.toString();
            throw new IllegalArgumentException(why.split("\n")[0]);
        }
    }
}
