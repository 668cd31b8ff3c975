package tapgate.levels;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.commons.ClassRemapper;
import org.objectweb.asm.commons.Remapper;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.IntInsnNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.JumpInsnNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;

/**
 * Finds what a compiled class uses and an API level lacks.
 *
 * <p>A class named {@code ApiNN} is excused below level NN, and may be called only from inside
 * {@code if (SDK_INT >= NN)}. Reflection must have the one form that can be checked: {@code
 * Class.forName(NAME).getDeclaredMethod(NAME, TYPES)}, all literal.
 */
final class ApiCheck {
  private static final Pattern NAMED_FOR_LEVEL = Pattern.compile(".*[/$]Api(\\d+)(\\$.*)?");
  private static final Pattern LOOKUP =
      Pattern.compile("get(Declared)?(Method|Field|Constructor)s?|newInstance");

  private final Framework framework;
  private final ClassNode subject = new ClassNode();
  private final Set<String> faults = new TreeSet<>();

  private ApiCheck(Framework framework) {
    this.framework = framework;
  }

  static Set<String> faults(byte[] compiled, Framework framework) {
    ApiCheck check = new ApiCheck(framework);
    ClassReader reader = new ClassReader(compiled);
    if (levelOf(reader.getClassName()) <= framework.level) {
      check.checkClasses(reader);
      check.subject.methods.forEach(check::checkCode);
    }
    return check.faults;
  }

  /** A remapper is shown every class name, wherever in the file it stands. */
  private void checkClasses(ClassReader reader) {
    Remapper names =
        new Remapper(Opcodes.ASM9) {
          @Override
          public String map(String name) {
            if (isAndroid(name) && framework.find(name) == null) {
              faults.add("no class " + name);
            }
            return name;
          }
        };
    reader.accept(
        new ClassRemapper(subject, names), ClassReader.SKIP_DEBUG | ClassReader.SKIP_FRAMES);
  }

  private void checkCode(MethodNode method) {
    for (AbstractInsnNode instruction : method.instructions) {
      if (instruction instanceof FieldInsnNode field) {
        checkMember(instruction, field.owner, field.name, field.desc);
      } else if (instruction instanceof MethodInsnNode call) {
        checkMember(instruction, call.owner, call.name, call.desc);
        if (call.owner.equals("java/lang/Class") && LOOKUP.matcher(call.name).matches()) {
          checkReflection(call);
        }
      } else if (instruction instanceof InvokeDynamicInsnNode lambda) {
        for (Object argument : lambda.bsmArgs) {
          if (argument instanceof Handle target) {
            checkMember(instruction, target.getOwner(), target.getName(), target.getDesc());
          }
        }
      }
    }
  }

  private void checkMember(AbstractInsnNode use, String owner, String name, String descriptor) {
    if (isAndroid(owner)) {
      int access = framework.access(owner, name, descriptor).orElse(0);
      if ((access & Opcodes.ACC_PUBLIC) == 0) {
        faults.add("no public " + owner + "." + name);
      }
    } else if (levelOf(owner) > levelOf(subject.name) && !isGuarded(use, levelOf(owner))) {
      faults.add("no version check before " + owner + "." + name);
    }
  }

  private void checkReflection(MethodInsnNode lookup) {
    List<Object> literals = new ArrayList<>();
    AbstractInsnNode before = lookup.getPrevious();
    // Between the two calls stand only constants and the making of the array of types.
    while (before != null
        && (before.getOpcode() <= Opcodes.LDC
            || List.of(Opcodes.ANEWARRAY, Opcodes.DUP, Opcodes.AASTORE)
                .contains(before.getOpcode()))) {
      if (before instanceof LdcInsnNode literal) {
        literals.addFirst(literal.cst);
      }
      before = before.getPrevious();
    }
    if (!(lookup.name.equals("getDeclaredMethod")
        && before instanceof MethodInsnNode call
        && call.name.equals("forName")
        && call.getPrevious() instanceof LdcInsnNode className)) {
      faults.add("reflection that cannot be checked: " + lookup.name);
      return;
    }
    String owner = className.cst.toString().replace('.', '/');
    String name = literals.removeFirst().toString();
    String parameters = literals.stream().map(Object::toString).reduce("(", String::concat) + ")";
    if (framework.access(owner, name, parameters).isEmpty()) {
      faults.add("no reflected " + owner + "." + name);
    }
  }

  /** Whether an earlier {@code SDK_INT < level} jumps past this instruction. */
  private static boolean isGuarded(AbstractInsnNode use, int level) {
    List<AbstractInsnNode> between = new ArrayList<>();
    for (AbstractInsnNode before = use; before != null; before = before.getPrevious()) {
      between.add(before);
      if (before instanceof JumpInsnNode jump
          && jump.getOpcode() == Opcodes.IF_ICMPLT
          && jump.getPrevious() instanceof IntInsnNode least
          && least.operand >= level
          && least.getPrevious() instanceof FieldInsnNode field
          && field.name.equals("SDK_INT")
          && !between.contains(jump.label)) {
        return true;
      }
    }
    return false;
  }

  private static int levelOf(String className) {
    Matcher named = NAMED_FOR_LEVEL.matcher(className);
    return named.matches() ? Integer.parseInt(named.group(1)) : 0;
  }

  private static boolean isAndroid(String className) {
    return !className.matches("(java/|tapgate/|\\[).*");
  }
}
