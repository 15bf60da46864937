"""Teaching by reward and punishment (Chuang et al., 2021)."""
