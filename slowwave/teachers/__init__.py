"""Teachers: outside models and tools. What they say is untrusted input."""

from slowwave.teachers.registry import chat_teacher, open_teacher
from slowwave.teachers.teacher import Budget, Reply, Teacher
from slowwave.teachers.tool import BudgetError, Media, Output, Request, TeacherError, Tool

__all__ = [
    "Budget",
    "BudgetError",
    "Media",
    "Output",
    "Reply",
    "Request",
    "Teacher",
    "TeacherError",
    "Tool",
    "chat_teacher",
    "open_teacher",
]
