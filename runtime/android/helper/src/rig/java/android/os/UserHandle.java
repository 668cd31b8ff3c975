package android.os;

public record UserHandle(int id) {
  public static final int USER_SYSTEM = 0;

  public static UserHandle of(int id) {
    return new UserHandle(id);
  }
}
