# Only scenarios for features that tapgate does not advertise.
server:
  - completion-complete # No `completions` capability.
  - logging-set-level # No `logging` capability.
  - tools-call-with-logging # No `logging` capability.
  - resources-subscribe # No `resources.subscribe` capability.
  - resources-unsubscribe # No `resources.subscribe` capability.
  - tools-call-sampling # tapgate never asks a client's model for anything.
  - elicitation-sep1034-defaults # Needs a form of the tool's own; only the host asks, and only for leave.
  - elicitation-sep1330-enums # Needs a form of the tool's own.
