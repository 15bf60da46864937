"""Teaching by demonstration (Walsh and Goschin, 2012): how few examples must a teacher show?"""
