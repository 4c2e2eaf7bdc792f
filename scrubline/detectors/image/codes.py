def find_codes(pixels):
    return []
