# make pictures    draws docs/pictures/*.svg again from real runs of the explorer; ONLY='grid why' picks some

.PHONY: pictures

# The tests' Python has what the generator needs: pyte and NumPy.
pictures: all $(TEST_VENV)/ready
	PATH='$(abspath $(BUILD))/bin':"$$PATH" $(TEST_VENV)/bin/python -B docs/pictures/draw.py $(ONLY)
