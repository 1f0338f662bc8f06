import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Writes maps, lists, strings, numbers, booleans and null as JSON in ASCII. */
final class Json {
    static Map<String, Object> object(Object... namesAndValues) {
        Map<String, Object> members = new LinkedHashMap<>();
        for (int i = 0; i < namesAndValues.length; i += 2) {
            members.put((String) namesAndValues[i], namesAndValues[i + 1]);
        }
        return members;
    }

    static String write(Object value) {
        if (value instanceof Map) {
            return ((Map<?, ?>) value).entrySet().stream()
                .map(member -> write(member.getKey()) + ":" + write(member.getValue()))
                .collect(Collectors.joining(",", "{", "}"));
        }
        if (value instanceof List) {
            return ((List<?>) value).stream().map(Json::write)
                .collect(Collectors.joining(",", "[", "]"));
        }
        return value instanceof String ? quote((String) value) : String.valueOf(value);
    }

    /** A lone surrogate, which a Java string may hold and JSON's readers refuse, becomes U+FFFD. */
    private static String quote(String text) {
        StringBuilder quoted = new StringBuilder("\"");
        text.codePoints().forEach(point -> {
            boolean lone = Character.getType(point) == Character.SURROGATE;
            for (char unit : Character.toChars(lone ? 0xfffd : point)) {
                if (unit >= ' ' && unit <= '~' && unit != '"' && unit != '\\') {
                    quoted.append(unit);
                } else {
                    quoted.append("\\u").append(Integer.toHexString(0x10000 | unit), 1, 5);
                }
            }
        });
        return quoted.append('"').toString();
    }
}
