"""The `zhengzi` command, and launching and supervising Triton."""
