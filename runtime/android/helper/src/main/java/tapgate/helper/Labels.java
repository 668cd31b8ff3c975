package tapgate.helper;

import android.content.pm.PackageManager;

/** The names that apps show to people, which no shell command prints. */
final class Labels {
  private Labels() {}

  static void describe(ShellContext context, Request request, Encoder reply) {
    PackageManager packages =
        Fallback.attempt("labels", () -> context.forCurrentUser().getPackageManager(), null);
    int count = request.readCount();
    reply.putInt(count);
    for (int index = 0; index < count; index++) {
      String name = request.readString();
      reply.putString(
          packages == null ? null : Fallback.attempt("labels", () -> label(packages, name), null));
    }
  }

  private static CharSequence label(PackageManager packages, String name) {
    try {
      String label = packages.getApplicationLabel(packages.getApplicationInfo(name, 0)).toString();
      // Android answers with the package's name for an app that has no label.
      return label.equals(name) ? null : label;
    } catch (PackageManager.NameNotFoundException unknown) {
      return null;
    }
  }
}
