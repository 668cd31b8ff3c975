import com.android.tools.r8.DiagnosticsHandler;
import com.android.tools.r8.JdkClassFileProvider;
import com.android.tools.r8.references.ClassReference;
import com.android.tools.r8.tracereferences.TraceReferences;
import com.android.tools.r8.tracereferences.TraceReferencesCommand;
import com.android.tools.r8.tracereferences.TraceReferencesConsumer;
import java.nio.file.Path;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Names what a dex file refers to and one API level lacks. Run by tests/helper-dex. */
public final class DexCheck implements TraceReferencesConsumer {
  /** The helper calls such a class only from the level in its name. */
  private static final Pattern GUARDED = Pattern.compile("tapgate\\.helper\\.Api(\\d+)(\\$.*)?");

  private final int level;
  private final Set<String> found = new TreeSet<>();
  private final Set<String> guarded = new TreeSet<>();
  private final Set<String> missing = new TreeSet<>();

  private DexCheck(int level) {
    this.level = level;
  }

  /** The arguments are the dexed jar, the level, and the jar of that level's classes. */
  static void main(String[] arguments) throws Exception {
    DexCheck check = new DexCheck(Integer.parseInt(arguments[1]));
    TraceReferences.run(
        TraceReferencesCommand.builder()
            .addSourceFiles(Path.of(arguments[0]))
            .addTargetFiles(Path.of(arguments[2]))
            .addLibraryResourceProvider(JdkClassFileProvider.fromSystemJdk())
            .setConsumer(check)
            .build());
    System.out.printf(
        "API %d: %d references found, %d guarded, %d missing%n",
        check.level, check.found.size(), check.guarded.size(), check.missing.size());
    check.missing.forEach(reference -> IO.println("  " + reference));
    System.exit(check.missing.isEmpty() && !check.found.isEmpty() ? 0 : 1);
  }

  @Override
  public void acceptType(TracedClass type, DiagnosticsHandler unused) {
    accept(type);
  }

  @Override
  public void acceptField(TracedField field, DiagnosticsHandler unused) {
    accept(field);
  }

  @Override
  public void acceptMethod(TracedMethod method, DiagnosticsHandler unused) {
    accept(method);
  }

  private void accept(TracedReference<?, ?> traced) {
    String reference = traced.getReference().toString();
    String user = user(traced).getTypeName();
    Matcher guard = GUARDED.matcher(user);
    if (!traced.isMissingDefinition()) {
      found.add(reference);
    } else if (guard.matches() && level < Integer.parseInt(guard.group(1))) {
      guarded.add(reference);
    } else {
      missing.add(reference + ", in " + user);
    }
  }

  private static ClassReference user(TracedReference<?, ?> traced) {
    var context = traced.getReferencedFromContext();
    if (context.isMethodContext()) {
      return context.asMethodContext().getMethodReference().getHolderClass();
    }
    return context.isFieldContext()
        ? context.asFieldContext().getFieldReference().getHolderClass()
        : context.asClassContext().getClassReference();
  }
}
