package tapgate.apps;

import java.util.LinkedHashMap;

/** The apps that the test phone has installed. */
public final class Apps {
  /** By the label of the launcher's icon, in the launcher's order. */
  public static final LinkedHashMap<String, Class<? extends App>> ALL = new LinkedHashMap<>();

  static {
    ALL.put("Network", Network.class);
  }

  private Apps() {}
}
