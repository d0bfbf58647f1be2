"""What the readers of HWP and DART share."""
