"""The paper's own method: TD3 (Fujimoto et al., 2018) with the settings of its Table 1."""
