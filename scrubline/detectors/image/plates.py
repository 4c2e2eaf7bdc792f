def find_plates(pixels, lines):
    return []
