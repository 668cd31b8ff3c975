package tapgate.helper;

import static org.junit.Assert.assertArrayEquals;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.junit.Test;
import org.junit.runner.RunWith;
import org.robolectric.RobolectricTestRunner;
import org.robolectric.annotation.Config;

@RunWith(RobolectricTestRunner.class)
@Config(sdk = 34)
public class ServerTest {
  private static final int LONG_MILLIS = 60_000;

  private final TestPhone phone = new TestPhone();
  private final BlockingQueue<byte[]> writes = new LinkedBlockingQueue<>();

  @Test
  public void aWaitDelaysNothingAndEndsOnAChange() throws Exception {
    serve(
        Wire.request(1, Operations.WAIT, 0L, LONG_MILLIS), Wire.request(2, Operations.WAIT, 0L, 1));
    assertEquals(2, nextAnswer().id);
    phone.toast("Changed");
    Wire.Answer waited = nextAnswer();
    assertEquals(1, waited.id);
    assertEquals(1, waited.body.getLong());
  }

  @Test
  public void anUnknownOperationFailsAlone() throws Exception {
    serve(Wire.request(1, 99), Wire.request(2, 99));
    assertTrue(nextAnswer().string().endsWith("no operation 99"));
    assertEquals(2, nextAnswer().id);
  }

  @Test
  public void anImpossibleLengthEndsTheStream() {
    assertThrows(IOException.class, () -> serve(new byte[] {0x7f, 0, 0, 0}));
  }

  private void serve(byte[]... frames) throws IOException {
    ByteArrayOutputStream requests = new ByteArrayOutputStream();
    Arrays.stream(frames).forEach(requests::writeBytes);
    OutputStream replies =
        new ByteArrayOutputStream() {
          @Override
          public void write(byte[] bytes, int start, int length) {
            writes.add(Arrays.copyOfRange(bytes, start, start + length));
          }
        };
    new Server(phone.operations, replies).serve(new ByteArrayInputStream(requests.toByteArray()));
    assertArrayEquals("\0TAPGATE".getBytes(StandardCharsets.US_ASCII), writes.remove());
  }

  /** Fails unless one write held one whole frame. */
  private Wire.Answer nextAnswer() throws InterruptedException {
    return new Wire.Answer(writes.poll(LONG_MILLIS, TimeUnit.MILLISECONDS));
  }
}
