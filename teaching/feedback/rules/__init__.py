"""The learners of Ho et al. (2019), in which one feedback can change many tiles."""
