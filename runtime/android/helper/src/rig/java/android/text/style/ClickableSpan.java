package android.text.style;

public abstract class ClickableSpan {}
