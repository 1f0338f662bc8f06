import com.sun.jdi.AbsentInformationException;
import com.sun.jdi.ArrayReference;
import com.sun.jdi.CharValue;
import com.sun.jdi.ClassType;
import com.sun.jdi.Field;
import com.sun.jdi.LocalVariable;
import com.sun.jdi.ObjectReference;
import com.sun.jdi.StackFrame;
import com.sun.jdi.StringReference;
import com.sun.jdi.ThreadReference;
import com.sun.jdi.Value;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.StringJoiner;

/**
 * Values as text, and as trees whose nodes have handles until the application runs on. To show a
 * value, methods of the JDK's own classes are called in the JVM, but never the application's.
 */
final class Values {
    private static final int LONGEST = 2000;
    private static final int ELEMENTS = 50;
    private static final int DEPTH = 3;
    /** Those whose toString is safe: others may hold the application's objects, or keys. */
    private static final String PLAIN = "java\\.(math|time|net)\\..*|sun\\.nio\\.fs\\..*"
        + "|java\\.(io\\.File|lang\\.(StringBuilder|StringBuffer|Class)|util\\.(Date|UUID))";

    private interface Setter {
        void set(Value value) throws Exception;
    }

    private static final class Node {
        final String name;
        final Value value;
        final Setter setter;

        Node(String name, Value value, Setter setter) {
            this.name = name;
            this.value = value;
            this.setter = setter;
        }
    }

    private final List<Node> nodes = new ArrayList<>();
    private final List<ObjectReference> pinned = new ArrayList<>();
    /** Only a thread that an event has stopped can call methods; null if there is none. */
    private final ThreadReference caller;

    Values(ThreadReference caller) {
        this.caller = caller;
    }

    void release() {
        pinned.forEach(ObjectReference::enableCollection);
    }

    static String explain(ObjectReference exception) {
        ClassType type = (ClassType) exception.referenceType();
        Value message = exception.getValue(type.fieldByName("detailMessage"));
        return type.name()
            + (message != null ? ": " + escape(((StringReference) message).value()) : "");
    }

    private static String escape(String text) {
        return text.replace("\\", "\\\\").replace("\n", "\\n").replace("\r", "\\r")
            .replace("\t", "\\t").replace("\0", "\\0");
    }

    private static boolean is(Value value, String name) {
        return value != null && value.type() instanceof ClassType
            && ((ClassType) value.type()).allInterfaces().stream()
                .anyMatch(type -> type.name().equals(name));
    }

    private static boolean isKey(Value value) {
        return is(value, "java.security.PrivateKey") || is(value, "javax.crypto.SecretKey");
    }

    /** Null unless it is an object of the JDK's, and the call succeeds. */
    private Value call(Value value, String name, String signature) {
        if (caller == null || value == null || !(value.type() instanceof ClassType)
            || ((ClassType) value.type()).classLoader() != null) {
            return null;
        }
        try {
            Value result = ((ObjectReference) value).invokeMethod(caller,
                ((ClassType) value.type()).concreteMethodByName(name, signature),
                Collections.emptyList(), ObjectReference.INVOKE_SINGLE_THREADED);
            ((ObjectReference) result).disableCollection();
            pinned.add((ObjectReference) result);
            return result;
        } catch (Exception refused) {
            return null;
        }
    }

    /** An array itself, or a copy of what a collection or a map holds; else null. */
    private ArrayReference elements(Value value) {
        if (value instanceof ArrayReference) {
            return (ArrayReference) value;
        }
        Value collection =
            is(value, "java.util.Map") ? call(value, "entrySet", "()Ljava/util/Set;") : value;
        return is(collection, "java.util.Collection")
            ? (ArrayReference) call(collection, "toArray", "()[Ljava/lang/Object;") : null;
    }

    private static List<Value> slice(ArrayReference array, int first, int count) {
        int length = Math.min(count, array.length() - first);
        return length > 0 ? array.getValues(first, length) : Collections.emptyList();
    }

    private static List<Field> fields(Value value) {
        List<Field> fields = new ArrayList<>();
        if (value instanceof ObjectReference && !(value instanceof StringReference) && !isKey(value)
            && !isBoxed(value)) {
            fields.addAll(((ObjectReference) value).referenceType().visibleFields());
        }
        fields.removeIf(field -> field.isStatic() || field.isSynthetic());
        return fields;
    }

    private static boolean isBoxed(Value value) {
        return value.type().name().matches(
            "java\\.lang\\.(Boolean|Byte|Character|Short|Integer|Long|Float|Double)");
    }

    private static String simpleName(Value value) {
        return value.type().name().replaceFirst(".*[.$](?=\\D)", "");
    }

    private String show(Value value, int depth) {
        if (value instanceof StringReference) {
            return '"' + escape(((StringReference) value).value()).replace("\"", "\\\"") + '"';
        }
        if (!(value instanceof ObjectReference)) {
            return value instanceof CharValue ? "'" + escape(value.toString()) + "'" : "" + value;
        }
        ObjectReference object = (ObjectReference) value;
        if (isBoxed(object)) {
            return show(object.getValue(object.referenceType().fieldByName("value")), depth);
        }
        if (isKey(object)) {
            return "[private key withheld]";
        }
        if (object.type() instanceof ClassType && ((ClassType) object.type()).isEnum()) {
            Field name = ((ClassType) object.type()).superclass().fieldByName("name");
            return ((StringReference) object.getValue(name)).value();
        }
        return depth > 0 ? showParts(object, depth) : simpleName(object) + "{...}";
    }

    private String showParts(ObjectReference object, int depth) {
        if (is(object, "java.util.Map$Entry") && caller != null) {
            return show(call(object, "getKey", "()Ljava/lang/Object;"), depth) + "="
                + show(call(object, "getValue", "()Ljava/lang/Object;"), depth);
        }
        ArrayReference array = elements(object);
        if (array != null) {
            boolean isMap = is(object, "java.util.Map");
            StringJoiner parts = new StringJoiner(", ", isMap ? "{" : "[", isMap ? "}" : "]");
            for (Value element : slice(array, 0, ELEMENTS)) {
                if (parts.length() > LONGEST) {
                    break;
                }
                parts.add(show(element, depth - 1));
            }
            return (array.length() > ELEMENTS ? parts.add("...") : parts).toString();
        }
        Value text = object.type().name().matches(PLAIN)
            ? call(object, "toString", "()Ljava/lang/String;") : null;
        if (text != null) {
            return escape(((StringReference) text).value());
        }
        if (object.referenceType().classLoader() == null
            && !object.type().name().matches("java\\.util\\.(Optional|concurrent\\.atomic\\.).*")) {
            return simpleName(object) + "{...}";
        }
        StringJoiner parts = new StringJoiner(", ", simpleName(object) + "{", "}");
        fields(object).forEach(
            field -> parts.add(field.name() + "=" + show(object.getValue(field), depth - 1)));
        return parts.toString();
    }

    private Object describe(Node node) {
        ArrayReference array = elements(node.value);
        String text = show(node.value, DEPTH);
        nodes.add(node);
        return Json.object("name", node.name,
            "value", text.length() > LONGEST ? text.substring(0, LONGEST) + "..." : text,
            "type", node.value != null ? node.value.type().name() : null,
            "handle", String.valueOf(nodes.size() - 1), "indexed", array != null,
            "children", array != null ? array.length() : fields(node.value).size());
    }

    Object describe(String name, Value value) {
        return describe(new Node(name, value, null));
    }

    /** A call in the JVM spoils every StackFrame, so all values are read before any is shown. */
    List<Object> locals(ThreadReference thread, int level) throws Exception {
        StackFrame frame = thread.frame(level);
        List<Node> found = new ArrayList<>();
        if (frame.thisObject() != null) {
            found.add(new Node("this", frame.thisObject(), null));
        }
        try {
            for (LocalVariable variable : frame.visibleVariables()) {
                found.add(new Node(variable.name(), frame.getValue(variable),
                    value -> thread.frame(level).setValue(variable, value)));
            }
        } catch (AbsentInformationException builtWithoutNames) {
            for (Value value : frame.getArgumentValues()) {
                found.add(new Node("arg" + found.size(), value, null));
            }
        }
        List<Object> described = new ArrayList<>();
        found.forEach(node -> described.add(describe(node)));
        return described;
    }

    List<Object> children(int handle, int first, int count) {
        Value parent = nodes.get(handle).value;
        ArrayReference array = elements(parent);
        List<Object> described = new ArrayList<>();
        if (array == null) {
            ObjectReference object = (ObjectReference) parent;
            fields(parent).stream().skip(first).limit(count)
                .map(field -> new Node(field.name(), object.getValue(field),
                                       value -> object.setValue(field, value)))
                .forEach(node -> described.add(describe(node)));
            return described;
        }
        for (Value element : slice(array, first, count)) {
            int index = first + described.size();
            described.add(describe(new Node(String.valueOf(index), element,
                array == parent ? value -> array.setValue(index, value) : null)));
        }
        return described;
    }

    Object assign(int handle, Value value) throws Exception {
        Node node = nodes.get(handle);
        if (node.setter == null) {
            throw new IllegalArgumentException(node.name + " cannot be set");
        }
        node.setter.set(value);
        return describe(new Node(node.name, value, node.setter));
    }
}
