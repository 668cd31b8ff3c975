package tapgate.helper;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;

import org.junit.Test;

public class ServerTest extends OnForm {
  private static final int LONG_MILLIS = 600_000;

  @Test
  public void aWaitDelaysNothingAndEndsOnAChange() {
    long counter = host.tree().counter();
    host.send(Wire.request(1, Operations.WAIT, counter, LONG_MILLIS));
    host.send(Wire.request(2, Operations.WAIT, counter, 1));
    assertEquals(2, host.nextAnswer().id);
    change(() -> form.title.setText("Changed"));
    Wire.Answer waited = host.nextAnswer();
    assertEquals(1, waited.id);
    assertTrue(waited.body.getLong() > counter);
  }

  @Test
  public void anUnknownOperationFailsAlone() {
    assertTrue(host.failure(99).endsWith("no operation 99"));
    assertTrue(host.tree().has("Sign in"));
  }

  @Test
  public void anImpossibleLengthEndsTheHelper() {
    host.send(new byte[] {0x7f, 0, 0, 0});
    assertEquals(1, host.exitStatus());
    assertTrue(host.stderr().contains("IOException"));
  }

  @Test
  public void aSecondHelperIsRefusedAndTheFirstGoesOn() {
    Host second = new Host();
    assertEquals(1, second.exitStatus());
    assertTrue(second.stderr().contains("already registered"));
    assertTrue(host.tree().has("Sign in"));
  }

  @Test
  public void aHelperStartsAfterTheLastHasLeft() {
    assertEquals(0, host.dismiss());
    host = Host.connected();
    awaitForm();
    tap("Wi-Fi");
    awaitApp("the switch", form.wifi::isChecked);
  }
}
