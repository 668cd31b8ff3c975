package tapgate.judge;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import maestro.orchestra.error.SyntaxError;
import maestro.orchestra.workspace.FiltersKt;
import maestro.orchestra.workspace.WorkspaceExecutionPlanner;

/** Says which files {@code maestro test} would begin to run. */
final class Reader {
  private Reader() {}

  /** A workspace's config stands for its folder. */
  static void judgeAll(Path folder) throws IOException {
    try (var paths = Files.walk(folder)) {
      for (var file :
          paths.filter(path -> path.toString().matches(".*\\.ya?ml")).sorted().toList()) {
        var isConfig = file.getFileName().toString().matches("config\\.ya?ml");
        var path = isConfig ? file.getParent() : file;
        var name = path.equals(folder) ? "." : folder.relativize(path);
        try {
          WorkspaceExecutionPlanner.INSTANCE.plan(Set.of(path), List.of(), List.of(), null);
          Main.answer(name, "accepted", "");
        } catch (Exception | StackOverflowError error) {
          var detail = error instanceof SyntaxError syntax ? " " + syntax.getDetail() : "";
          var kind = isConfig || FiltersKt.isFlowFile(file, null) ? "" : "(a workspace's config) ";
          Main.answer(
              name, "rejected", (kind + error.getMessage() + detail).replace(folder + "/", ""));
        }
      }
    }
  }
}
