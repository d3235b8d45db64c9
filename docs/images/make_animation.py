"""Make competition.gif with the page's own models and drawing.

python docs/images/make_animation.py
"""

from pathlib import Path

from matplotlib.font_manager import findfont
from PIL import Image, ImageDraw, ImageFont

from nx_competition.app.form import Form
from nx_competition.app.frames import Frame
from nx_competition.app.offer import MODELS, Offer
from nx_competition.app.picture import INK, Marks, drawing, rasterize
from nx_competition.app.settings import read_setup

SIZE, HEADER = (414, 294), 26
FONT = ImageFont.truetype(findfont("DejaVu Sans"), 14)
STEPS = {
    "particles": [0, 1, 2, 3, 4, 6, 10, 20, 40, 80, 200, 600, 3000],
    "flows": [0, 1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 15, 20],
}

pages = [Image.new("RGB", (2 * SIZE[0], SIZE[1] + HEADER), "white") for _ in STEPS["flows"]]
for side, (name, steps) in enumerate(STEPS.items()):
    setup = read_setup(Form({"model": name}), Offer())
    model = setup.build()
    left = side * SIZE[0]
    for page, step in zip(pages, steps, strict=True):
        while model.t < step:
            model.step()
        with drawing(setup.placed, Frame.of_model(setup.placed, model), Marks(), dpi=92) as ax:
            picture = rasterize(ax)
        title = f"{MODELS[name].title}: step {step:,}"
        page.paste(picture.resize(SIZE, Image.Resampling.BOX), (left, HEADER))
        ImageDraw.Draw(page).text((left + 60, 6), title, INK, FONT)

# One palette for all frames, so that what stays still is stored once.
sheet = Image.new("RGB", (pages[0].width, pages[0].height * len(pages)))
for number, page in enumerate(pages):
    sheet.paste(page, (0, number * page.height))
palette = sheet.quantize(32, Image.Quantize.FASTOCTREE)
first, *rest = (page.quantize(palette=palette, dither=Image.Dither.NONE) for page in pages)
pauses = [900] + [500] * (len(rest) - 1) + [2500]
target = Path(__file__).with_name("competition.gif")
first.save(target, save_all=True, append_images=rest, duration=pauses, loop=0, optimize=True)
print(f"{target}: {target.stat().st_size // 1000} kB")
