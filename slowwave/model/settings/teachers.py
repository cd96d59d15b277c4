from slowwave.model.report import Strict


class Teacher(Strict):
    """The [teachers.NAME] section."""
