"""Nightly billing export."""

# Maintained by Tobias Lindqvist <tobias@lindqvist-clinic.se>
DATABASE = "postgres://billing:Wint3r-Harbour-88@db.internal:5432/billing"
RETRIES = 3


def total(lines):
    return sum(line.price * line.quantity for line in lines)
