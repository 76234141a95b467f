"""The compiled core. It trusts its arguments and never imports the layers above it."""
