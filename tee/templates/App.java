import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;

/** Prints a fingerprint of each argument. What it prints is the application's log. */
public class App {
    static String fingerprint(String secret) throws NoSuchAlgorithmException {
        byte[] bytes = secret.getBytes(StandardCharsets.UTF_8);
        byte[] digest = MessageDigest.getInstance("SHA-256").digest(bytes);
        return String.format("%02x%02x%02x%02x", digest[0], digest[1], digest[2], digest[3]);
    }

    public static void main(String[] arguments) throws NoSuchAlgorithmException {
        String[] secrets = arguments.length > 0 ? arguments : new String[] {"hello"};
        for (String secret : secrets) {
            System.out.println("fingerprint " + fingerprint(secret));
        }
    }
}
