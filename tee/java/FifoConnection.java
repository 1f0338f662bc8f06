import com.sun.jdi.connect.spi.Connection;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.File;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;

/** The debugger's end of transport.c. */
final class FifoConnection extends Connection {
    private final OutputStream output;
    private final DataInputStream input;
    private volatile boolean open = true;

    /** Waits for the JVM to open its end. */
    FifoConnection(File folder) throws IOException {
        byte[] greeting = "JDWP-Handshake".getBytes(StandardCharsets.US_ASCII);
        output = new FileOutputStream(new File(folder, "to-vm"));
        input = new DataInputStream(
            new BufferedInputStream(new FileInputStream(new File(folder, "from-vm"))));
        output.write(greeting);
        input.readFully(greeting);
    }

    @Override
    public byte[] readPacket() throws IOException {
        try {
            int length = input.readInt();
            byte[] packet = ByteBuffer.allocate(length).putInt(length).array();
            input.readFully(packet, Integer.BYTES, length - Integer.BYTES);
            return packet;
        } catch (EOFException end) {
            close();
            return new byte[0];
        }
    }

    @Override
    public synchronized void writePacket(byte[] packet) throws IOException {
        output.write(packet, 0, ByteBuffer.wrap(packet).getInt());
    }

    @Override
    public void close() throws IOException {
        open = false;
        output.close();
    }

    @Override
    public boolean isOpen() {
        return open;
    }
}
