package tapgate.apps;

import java.util.LinkedHashMap;

/** The apps that the test phone has installed. */
public final class Apps {
  /** By the label of the launcher's icon, in the launcher's order. */
  public static final LinkedHashMap<String, Class<? extends App>> ALL = new LinkedHashMap<>();

  static {
    ALL.put("Network", Network.class);
    ALL.put("Contacts", Contacts.class);
    ALL.put("Recipes", Recipes.class);
    ALL.put("Plans", Plans.class);
    ALL.put("Notes", Notes.class);
    ALL.put("Mail", Mail.class);
    ALL.put("Files", Files.class);
    ALL.put("Rooms", Rooms.class);
    ALL.put("Sound", Sound.class);
    ALL.put("Timer", Timer.class);
    ALL.put("Birthday", Birthday.class);
    ALL.put("Calendar", Calendar.class);
    ALL.put("Account", Account.class);
    ALL.put("Verify", Verify.class);
    ALL.put("Terms", Terms.class);
    ALL.put("Silent", Silent.class);
    ALL.put("Freezer", Freezer.class);
    ALL.put("Layouts", Layouts.class);
  }

  private Apps() {}
}
