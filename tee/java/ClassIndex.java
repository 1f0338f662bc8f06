import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipException;
import java.util.zip.ZipFile;

/**
 * The package's classes whose sources are the project's. A JVM knows only those that it has loaded,
 * so a breakpoint is checked against their class files (JVM Specification, chapter 4).
 */
final class ClassIndex {
    static final class Code {
        String owner;
        String name;
        final TreeSet<Integer> lines = new TreeSet<>();
    }

    final List<Code> methods = new ArrayList<>();
    /** A class's name to its source's path within the project. */
    final Map<String, String> files = new HashMap<>();
    private final List<String> sources;

    ClassIndex(Path folder, List<String> sources) throws IOException {
        this.sources = sources;
        try (Stream<Path> paths = Files.walk(folder)) {
            for (Path path : (Iterable<Path>) paths.filter(Files::isRegularFile)::iterator) {
                if (path.toString().endsWith(".class")) {
                    read(Files.newInputStream(path));
                } else if (path.toString().endsWith(".jar")) {
                    readJar(path);
                }
            }
        }
    }

    private void readJar(Path path) throws IOException {
        try (ZipFile jar = new ZipFile(path.toFile())) {
            for (ZipEntry entry : Collections.list(jar.entries())) {
                if (entry.getName().endsWith(".class")) {
                    read(jar.getInputStream(entry));
                }
            }
        } catch (ZipException damaged) {
            // The JVM says so, if the application needs it.
        }
    }

    private void read(InputStream stream) {
        try (DataInputStream in = new DataInputStream(new BufferedInputStream(stream))) {
            skip(in, 8);
            Object[] pool = readPool(in);
            skip(in, 2);
            String owner = (String) pool[(Integer) pool[in.readUnsignedShort()]];
            skip(in, 2);
            skip(in, 2 * in.readUnsignedShort());
            readMembers(in, pool);
            List<Code> found = readMembers(in, pool);
            add(owner.replace('/', '.'), readAttributes(in, pool, null), found);
        } catch (IOException | RuntimeException damaged) {
            // Likewise.
        }
    }

    /** javac lets a source lie outside its package's folders, so its name alone may have to do. */
    private void add(String owner, String sourceName, List<Code> found) {
        String ending = "/" + owner.substring(0, owner.lastIndexOf('.') + 1).replace('.', '/');
        String file = Stream.of(ending + sourceName, "/" + sourceName)
            .flatMap(wanted -> sources.stream().filter(path -> ("/" + path).endsWith(wanted)))
            .findFirst().orElse(null);
        if (file != null) {
            files.put(owner, file);
            found.forEach(code -> code.owner = owner);
            found.stream().filter(code -> !code.lines.isEmpty()).forEach(methods::add);
        }
    }

    /** Keeps each text, and for each class the index of its name. */
    private static Object[] readPool(DataInputStream in) throws IOException {
        final int[] sizeByTag = {0, 0, 0, 4, 4, 8, 8, 2, 2, 4, 4, 4, 4, 0, 0, 3, 2, 4, 4, 2, 2};
        Object[] pool = new Object[in.readUnsignedShort()];
        for (int i = 1; i < pool.length; i++) {
            int tag = in.readUnsignedByte();
            if (tag == 1) {
                pool[i] = in.readUTF();
            } else if (tag == 7) {
                pool[i] = in.readUnsignedShort();
            } else {
                skip(in, sizeByTag[tag]);
                i += sizeByTag[tag] / 8;
            }
        }
        return pool;
    }

    private static List<Code> readMembers(DataInputStream in, Object[] pool) throws IOException {
        List<Code> members = new ArrayList<>();
        for (int count = in.readUnsignedShort(); count > 0; count--) {
            Code code = new Code();
            skip(in, 2);
            code.name = (String) pool[in.readUnsignedShort()];
            skip(in, 2);
            readAttributes(in, pool, code);
            members.add(code);
        }
        return members;
    }

    /** Adds a method's lines to its code. Returns the name of a class's source. */
    private static String readAttributes(DataInputStream in, Object[] pool, Code code)
        throws IOException {
        String sourceName = null;
        for (int count = in.readUnsignedShort(); count > 0; count--) {
            Object name = pool[in.readUnsignedShort()];
            int length = in.readInt();
            if (name.equals("SourceFile")) {
                sourceName = (String) pool[in.readUnsignedShort()];
            } else if (name.equals("Code")) {
                skip(in, 4);
                skip(in, in.readInt());
                skip(in, 8 * in.readUnsignedShort());
                readAttributes(in, pool, code);
            } else if (name.equals("LineNumberTable")) {
                for (int rows = in.readUnsignedShort(); rows > 0; rows--) {
                    code.lines.add(in.readInt() & 0xffff);
                }
            } else {
                skip(in, length);
            }
        }
        return sourceName;
    }

    private static void skip(DataInputStream in, int count) throws IOException {
        if (in.skipBytes(count) != count) {
            throw new IOException("a class file is cut short");
        }
    }
}
