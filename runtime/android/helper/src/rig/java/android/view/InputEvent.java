package android.view;

public interface InputEvent {}
