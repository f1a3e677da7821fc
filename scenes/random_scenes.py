"""Invents whole scenes from a seed."""

import math
from dataclasses import replace
from typing import Literal

import numpy as np
from numpy.random import Generator

from scenes.camera import FULL_FRAME_DIAGONAL_MM, Camera
from scenes.colours import TEAM_PAINTS, Array, near
from scenes.home_prints import STYLES, restyled
from scenes.prints import Game
from scenes.random_ends import polar_point, random_end, with_leaner
from scenes.random_prints import choose, random_print, random_shape, random_table, random_teams
from scenes.scene import Light, Prop, Scene, Sensor
from scenes.scoring import play_margin_mm
from scenes.sheet import Bulge
from scenes.untidy import COIN_SETS, METAL_TEAMS, choose_clutter, with_clutter, with_overlap, with_real_coins

View = Literal["overhead", "phone", "low"]
BENDS = ("bump", "wave", "fold", "roll")
MAX_TILT_DEG = 70  # at which an end is scored
HARDSHIPS = ("glare", "dim", "lamp", "warm", "wide", "cluster", "blur", "compressed", "oval", "leaning")
SKINS = {(232, 186, 160): 1.0, (204, 148, 112): 1.0, (150, 100, 70): 1.0, (96, 62, 46): 1.0}


def random_scene(
    seed: int,
    *,
    game: Game | None = None,
    kind: Literal["coin", "dome", "granite"] | None = None,
    view: View | None = None,
    teams: tuple[str, str] | None = None,
    size: tuple[int, int] = (1600, 1200),
    gap_mm: float | None = None,
    bulged: bool | str = False,
    style: bool | str = False,
    hard: bool | str = False,
    hand: bool = False,
    broom: bool = False,
    clutter: bool | str = False,
    coins: bool | str = False,
    few: bool = False,
    second_house: bool = False,
) -> Scene:
    """Whatever is None is left to the seed.

    `bulged`, `style`, `hard`, `clutter` and `coins` are True, for any of BENDS, STYLES, HARDSHIPS, CLUTTER
    and COIN_SETS, or name one.
    """
    # A stream for each subject, so that an option changes only what it is about.
    picks, printing, playing, framing, lighting, extras = (np.random.default_rng([seed, n]) for n in range(6))
    cluttering, minting, thinning, doubling, styling = (
        np.random.default_rng([seed, n]) for n in range(6, 11)
    )
    coin_draw, dome, overhead, hardship_draw = picks.random(4)
    coin_set = _one_of("coins", coins, COIN_SETS, minting.random())
    if coin_set and kind not in (None, "coin"):
        raise ValueError(f"coins cannot be of kind {kind}")
    kind = "coin" if coin_set else kind
    game = game or ("coin" if (kind == "coin" if kind else coin_draw < 0.5) else "table")
    kind = kind or ("coin" if game == "coin" else "dome" if dome < 0.5 else "granite")
    view = view or ("overhead" if overhead < 0.5 else "phone")
    teams = teams or (
        choose(minting, METAL_TEAMS) if coin_set in COIN_SETS[1:] else random_teams(picks, game)
    )
    untidy = choose_clutter(cluttering, game, clutter)
    hardships = HARDSHIPS if game == "coin" else HARDSHIPS[:-1]
    variant = _one_of("hard", hard, hardships, hardship_draw)

    house_mm = float(printing.integers(32, 53) * 5)
    shape = random_shape(printing, kind, house_mm, teams)
    design = random_print(printing, game, house_mm, shape.diameter_mm)
    if style:
        design = restyled(styling, design, _one_of("style", style, STYLES, styling.random()))
    if second_house:
        apart = house_mm * doubling.uniform(1.15, 1.6)
        design = replace(design, front_mm=design.front_mm + apart, other_houses_mm=((0, -apart),))
    pieces = random_end(playing, design, shape, teams, gap_mm=gap_mm, tight=variant == "cluster")
    if few:
        count = thinning.integers(1 if gap_mm is None else 2, 4)
        pieces = tuple(piece for piece in pieces if play_margin_mm(design, piece) > 0)[:count]
    if variant == "leaning":
        pieces = with_leaner(playing, design, pieces)
    if coin_set:
        pieces = with_real_coins(minting, design, pieces, coin_set)
    pieces, untidy = with_overlap(cluttering, design, pieces, untidy)
    scene = Scene(
        design,
        pieces,
        light=_light(lighting),
        table=random_table(printing),
        sensor=_sensor(lighting, view, seed),
        bulges=random_bulges(extras, house_mm / 2, _one_of("bulged", bulged, BENDS, styling.random())),
        teams=teams,
        group="hard" if variant else "bulged" if bulged else view if gap_mm is None else "tie",
        variant=variant,
    )
    camera, slack = _camera(framing, view, size, variant), framing.uniform(1.02, 1.3)
    if second_house:
        camera = replace(camera, aim_mm=(camera.aim_mm[0], design.other_houses_mm[0][1] / 2))
    scene = replace(scene, camera=framed(scene, camera, slack, mounted=view == "overhead"))
    scene = replace(scene, props=_props(extras, scene, hand, broom))
    scene = _harder(extras, scene)
    if coin_set:
        scene = replace(scene, group="coins", variant="+".join(filter(None, (variant, coin_set))))
    scene = with_clutter(cluttering, scene, untidy)
    return replace(scene, group="refuse" if hand else scene.group)


def close_measure(seed: int, views: int = 3) -> list[Scene]:
    """Coins or domes, from a phone that goes round the table. One in five is a dead heat."""
    rng, size = np.random.default_rng([seed, 11]), (1280, 960)
    gap_mm = 0.0 if rng.random() < 0.2 else math.exp(rng.uniform(math.log(0.1), math.log(3)))
    scene = random_scene(seed, kind="dome" if seed % 2 else "coin", view="phone", size=size, gap_mm=gap_mm)
    cameras = [scene.camera]
    for turn_deg in 360 / views * np.arange(1, views) + rng.normal(0, 30, views - 1):
        pose = _camera(rng, "phone", size, "")
        moved = replace(
            scene.camera,
            tilt_deg=pose.tilt_deg,
            azimuth_deg=scene.camera.azimuth_deg + turn_deg,
            roll_deg=pose.roll_deg,
            aim_mm=pose.aim_mm,
        )
        cameras.append(framed(scene, moved, rng.uniform(1.02, 1.3), mounted=False))
    return [
        replace(scene, camera=camera, sensor=replace(scene.sensor, seed=seed + 10**6 * number), props=())
        for number, camera in enumerate(cameras)
    ]


def _one_of(option: str, wanted: bool | str, names: tuple[str, ...], draw: float) -> str:
    """The name that is wanted: any if True, and none if False."""
    if isinstance(wanted, bool):
        return names[int(draw * len(names))] if wanted else ""
    if wanted and wanted not in names:
        raise ValueError(f"{option} must be one of {', '.join(names)}")
    return wanted


def _must_show(scene: Scene, mounted: bool) -> Array:
    """Points (n, 3) around every place where a piece could count, and around every piece in play."""
    design = scene.print
    width = max((piece.shape.diameter_mm for piece in scene.pieces), default=0.13 * design.house_mm)
    height = 1.4 * max((piece.shape.height_mm for piece in scene.pieces), default=0)
    angle = np.linspace(0, math.tau, 24, endpoint=False)
    circle = np.stack([np.cos(angle), np.sin(angle)], 1)
    in_play = [piece for piece in scene.pieces if play_margin_mm(design, piece) > 0]
    reach = design.house_mm / 2
    if design.game == "coin":  # coins count anywhere, until the other team's best stops them
        best = [
            min((p.distance_mm for p in in_play if p.colour == team), default=math.inf)
            for team in scene.teams
        ]
        reach = max(reach, *best)
    whole_board = design.game == "coin" and (mounted or reach > design.half_width_mm - width)
    rims = [np.array(design.corners_mm) if whole_board else circle * (reach + width)]
    rims += [circle * 0.6 * width + (piece.x_mm, piece.y_mm) for piece in in_play]
    rims += [circle * 0.52 * design.house_mm + button for button in design.other_houses_mm]
    flat = np.vstack(rims)
    return np.vstack([np.column_stack([flat, np.full(len(flat), z)]) for z in (0, height)])


def framed(scene: Scene, camera: Camera, slack: float = 1.05, *, mounted: bool = True) -> Camera:
    """The camera, moved along its line of sight until the end can be called, then back by `slack`.

    A mounted camera sees all of a coin board; a phone may leave out what cannot count.
    """
    points, (too_near, far_enough) = _must_show(scene, mounted), (50.0, 5000.0)
    for _ in range(14):
        distance = math.sqrt(too_near * far_enough)
        seen = replace(camera, distance_mm=distance).project(points)
        fits = (seen >= 0).all() and (seen <= np.array(camera.size) - 1).all()
        too_near, far_enough = (too_near, distance) if fits else (distance, far_enough)
    return replace(camera, distance_mm=far_enough * slack)


def _camera(rng: Generator, view: View, size: tuple[int, int], variant: str) -> Camera:
    azimuth, aim = rng.uniform(0, 360), (rng.normal(0, 8), rng.normal(0, 8))
    if view == "overhead":  # mounted roughly square to the board
        tilt, roll = abs(rng.normal(0, 4)), azimuth + 90 * int(rng.integers(4)) + rng.normal(0, 5)
        focal_35mm, k1, exif = rng.uniform(27, 40), rng.uniform(-0.05, 0.04), False
    elif view == "low":  # a phone that leans on a mug
        tilt, roll = rng.uniform(45, MAX_TILT_DEG), rng.normal(0, 5)
        focal_35mm, k1, exif = rng.uniform(24, 30), rng.uniform(-0.02, 0.02), bool(rng.random() < 0.5)
    else:
        tilt, roll = rng.uniform(8, 45), rng.normal(0, 10) if rng.random() < 0.6 else rng.uniform(0, 360)
        focal_35mm, k1, exif = rng.uniform(24, 30), rng.uniform(-0.02, 0.02), bool(rng.random() < 0.7)
        if rng.random() < 0.15:
            focal_35mm *= 2
        if rng.random() < 0.25:
            size = size[::-1]
    if variant == "wide":
        focal_35mm, k1, tilt = rng.uniform(19, 22), rng.uniform(-0.095, -0.07), min(tilt, 25)
    focal_px = focal_35mm * math.hypot(*size) / FULL_FRAME_DIAGONAL_MM
    return Camera(size, focal_px, 500, tilt, azimuth, roll, aim, k1, exif)


def _light(rng: Generator) -> Light:
    sharp, warmth = rng.random() < 0.3, rng.normal(0.02, 0.08)
    return Light(
        azimuth_deg=rng.uniform(0, 360),
        elevation_deg=rng.uniform(42, 80),
        softness_deg=rng.uniform(1.5, 6) if sharp else rng.uniform(10, 26),
        ambient=rng.uniform(0.35, 0.7),
        exposure=rng.uniform(0.55, 1.0),
        cast=(math.exp(warmth), math.exp(rng.normal(0, 0.02)), math.exp(-1.3 * warmth)),
        gradient=rng.uniform(0, 0.13),
        falloff=rng.uniform(0, 0.06),
        glare=rng.uniform(0.01, 0.08) * (rng.random() < 0.4),
    )


def _sensor(rng: Generator, view: View, seed: int) -> Sensor:
    blur, noise, quality = rng.uniform(0.55, 1.1), rng.uniform(0.8, 3), int(rng.integers(80, 96))
    return Sensor(
        blur, noise, rng.uniform(0.2, 0.6) * (rng.random() < 0.5 and view != "overhead"), quality, seed
    )


def random_bulges(rng: Generator, radius_mm: float, kind: str) -> tuple[Bulge, ...]:
    """One of BENDS: coins under the sheet, a wave, a fold's ridge, or a rolled board's ripples."""

    def somewhere() -> tuple[float, float]:
        distance, angle = radius_mm * rng.uniform(0.2, 1.1), rng.uniform(0, math.tau)
        return distance * math.cos(angle), distance * math.sin(angle)

    if not kind:
        return ()
    across = 90 * int(rng.integers(2)) + rng.normal(0, 3)
    if kind == "roll":
        pitch, height = radius_mm * rng.uniform(0.6, 1.4), rng.uniform(0.8, 2.5)
        crests = (
            polar_point(pitch * crest, math.radians(across)) for crest in np.arange(-3, 3) + rng.random()
        )
        return tuple(Bulge("wave", at, height * rng.uniform(0.6, 1.2), pitch / 4, across) for at in crests)
    if kind == "wave":
        return (Bulge("wave", somewhere(), rng.uniform(1.5, 5), rng.uniform(35, 70), across),)
    if kind == "fold":
        return (Bulge("fold", somewhere(), rng.uniform(1, 3), rng.uniform(20, 45), across),)
    return tuple(
        Bulge("bump", somewhere(), rng.uniform(1.5, 3), rng.uniform(22, 40))
        for _ in range(rng.integers(1, 3))
    )


def _props(rng: Generator, scene: Scene, hand: bool, broom: bool) -> tuple[Prop, ...]:
    design, props = scene.print, []
    side, colour = int(rng.choice([-1, 1])), near(choose(rng, dict.fromkeys(TEAM_PAINTS.values(), 1.0)), rng)
    # A mug stands clear of the board, on the side away from the camera, where it hides nothing.
    far_side = -1 if scene.camera.position_mm[0] > 0 else 1
    if rng.random() < 0.3:
        x = far_side * (design.half_width_mm + rng.uniform(95, 120))
        props.append(
            Prop("mug", x, rng.uniform(-100, 100), 90 - far_side * rng.uniform(0, 180), colour=colour)
        )
    if design.game == "coin" and rng.random() < 0.25:
        x = -far_side * (design.half_width_mm + rng.uniform(65, 80))
        props.append(Prop("broom", x, 90 * side, 90 * side + rng.normal(0, 3), 4, colour))
    heading = rng.uniform(0, 360)
    x, y = (
        0.25 * design.house_mm * math.cos(math.radians(heading)),
        0.25 * design.house_mm * math.sin(math.radians(heading)),
    )
    if hand:
        props.append(Prop("hand", x, y, heading, rng.uniform(25, 50), colour, near(choose(rng, SKINS), rng)))
    if broom:
        props.append(Prop("broom", -y, x, heading + 90, 18, colour))
    return tuple(props)


def _harder(rng: Generator, scene: Scene) -> Scene:
    light, sensor, design = scene.light, scene.sensor, scene.print
    match scene.variant:
        case "glare":  # the lamp is where the camera sees it mirrored in the house
            azimuth, elevation = (
                scene.camera.azimuth_deg + 180,
                90 - scene.camera.tilt_deg - rng.uniform(2, 8),
            )
            light = replace(light, azimuth_deg=azimuth, elevation_deg=elevation, glare=rng.uniform(0.25, 0.6))
        case "dim":
            light, sensor = (
                replace(light, exposure=rng.uniform(0.08, 0.18)),
                replace(sensor, noise=rng.uniform(4, 7)),
            )
        case "lamp":
            light = replace(
                light, elevation_deg=rng.uniform(22, 35), softness_deg=2, ambient=0.22, gradient=0.22
            )
        case "warm":
            light = replace(light, cast=(1.12, 0.88, rng.uniform(0.35, 0.55)))
        case "blur":
            sensor = replace(sensor, blur_px=rng.uniform(1.8, 3))
        case "compressed":
            sensor = replace(sensor, jpeg_quality=int(rng.integers(25, 50)))
        case "oval":
            design = replace(design, stretch=rng.uniform(0.002, 0.008), stretch_deg=90 * int(rng.integers(2)))
    return replace(scene, light=light, sensor=sensor, print=design)
