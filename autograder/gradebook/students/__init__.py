"""Who a student is, their team, and the attempts that they have handed in."""
