/** Spends three quarters of its time in one method, until its standard input ends. */
public class Busy {
    static volatile double sink;

    static void heavy() {
        for (int i = 0; i < 300000; i++) {
            sink += i;
        }
    }

    static void light() {
        for (int i = 0; i < 100000; i++) {
            sink += i;
        }
    }

    public static void main(String[] arguments) throws Exception {
        Thread worker = new Thread(() -> {
            while (true) {
                heavy();
                light();
            }
        });
        worker.setDaemon(true);
        worker.start();
        System.out.println("started");
        while (System.in.read() >= 0) {
        }
    }
}
