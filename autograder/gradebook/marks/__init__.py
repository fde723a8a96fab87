"""People's marks and rubrics, and how they follow an answer when it is graded again."""
