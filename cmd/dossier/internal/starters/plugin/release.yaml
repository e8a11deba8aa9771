# The host that the plugin is tested in. Change all three together.
identity:
  host.commit: bf0203a794a07aac3ff764972ab9087baa4e4f4e
  host.version: 0.22.5
  runtime.python: 3.14.7

claim:
  scope: The plugin at this commit, in the host revision and Python version on record.
  exclude:
    live-inference: The tests use loopback servers and synthetic credentials.
    chat-delivery: The tests show that the host accepts a notice, not that anyone receives it.
  limits:
    - No other host release or Python version was tested.
    - Jobs are not durable and are not run exactly once; after a timeout or restart the remote outcome is unknown.
    - The plugin is not isolated from its host's process.
