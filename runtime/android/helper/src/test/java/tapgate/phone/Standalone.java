package tapgate.phone;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.Test;

/** The phone as tests/android-phone starts it. Only a JUnit runner gets into Robolectric. */
public final class Standalone extends OnPhone {
  public Standalone() {}

  @Test
  public void serveUntilKilled() throws IOException {
    Path folder = Path.of(System.getProperty("phone.sockets"));
    // The first start loads most of Android, and takes longer than tapgate gives a helper.
    WarmUp.run(phone);
    Sockets helpers = new Sockets(folder.resolve("app_process"), Relay::serve);
    new Thread(helpers::acceptForever, "app_process").start();
    new Sockets(folder.resolve("android"), new Control(phone)::serve).acceptForever();
  }
}
