# Only scenarios for features that tapgate does not advertise.
server:
  - completion-complete # No `completions` capability.

  # tapgate never asks a client for its model or its roots, so no call requires either.
  - server-stateless:sep-2575-server-rejects-undeclared-capability # Needs a tool that requires sampling.
  - server-stateless:sep-2575-missing-capability-http-400 # Needs a tool that requires sampling.
  - input-required-result-basic-sampling # Needs sampling.
  - input-required-result-capability-check # Needs sampling.
  - input-required-result-basic-list-roots # Needs roots.
  - input-required-result-multiple-input-requests # Needs sampling and roots.

  # A pack cannot put questions to a client. Only the host asks, for the owner's leave, under the key `leave`.
  - input-required-result-basic-elicitation # Needs the tool's own question, `user_name`.
  - input-required-result-ignore-extra-params # Answers `user_name`, and so is asked again for leave.
  - input-required-result-multi-round # Needs two questions of the tool's own.
  - input-required-result-non-tool-request # Needs a prompt with a question of its own.
