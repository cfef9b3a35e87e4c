"""What users have stored."""
