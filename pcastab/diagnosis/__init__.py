"""Can the components of one table be trusted?"""
