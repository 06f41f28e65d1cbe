"""The validator's checks of attacks, defensive fire and their immediate effects."""

from simcc.games.aam.battle.state.event_log import OBSTACLE_CAUSE, Event
from simcc.games.aam.battle.state.game import Phase
from tests.support.aam.oracle import INDEPENDENT_GUNS, SECOND_ATTACKS, SPECIAL_ATTACKS, Attack


class CombatChecks:
    def make_attack(self, piece, target, **options):
        is_ahead = self.is_facing(piece, target.hex) if piece.kind == "vehicle" else piece.hex != target.hex
        is_behind = piece.kind == "vehicle" and self.is_facing(piece, target.hex, 3)
        is_rear = target.kind == "vehicle" and not self.is_facing(target, piece.hex)
        return Attack(
            piece,
            target,
            self.get_distance(piece, target),
            self,
            is_ahead=is_ahead,
            is_behind=is_behind,
            is_rear=is_rear,
            **options,
        )

    def check_dice(self, attack):
        """Explain each logged die of the attacker, and return those that count."""
        piece, dice_count = attack.piece, attack.dice
        faces = [piece.dice.pop(0) for _ in range(dice_count)]
        one_count = faces.count(1)
        if (one_count >= 3 and piece.has_any("Overheat")) or (one_count and attack.weapon == "Rapid Fire"):
            self.jammed.add(piece)
        has_ammo = piece.kind != "aircraft" and any(
            each.alive and each.has_any("Plentiful Ammo") for each in self.sides[piece.side]
        )
        faces += [
            piece.dice.pop(0) for _ in range(one_count if has_ammo else min(one_count, piece.has_any("Guard Crew")))
        ]
        has_reroll = piece.has_any("Lead the Way") or (piece.has_any("Hardened Veteran") and not attack.is_defensive)
        if has_reroll and piece.may_reroll and sum(face >= attack.hit_on for face in faces) < dice_count:
            faces, piece.may_reroll = [*faces, piece.dice.pop(0)], False
        assert not piece.dice
        return faces

    def check_shot(self, attack, dice, hit_on, successes, defense, cover, logged_hits):
        piece, target = attack.piece, attack.target
        assert target.is_attackable
        assert not piece.carrier or piece.carrier.has_any("Fighting Platform")
        assert attack.is_splash or self.sees(piece, target) or self.has_indirect_sight(piece, target)
        assert (dice, hit_on, defense) == (attack.dice, attack.hit_on, attack.defense)
        faces = self.check_dice(attack)
        assert successes == attack.count_successes(sum(face >= hit_on for face in faces), faces.count(6))
        hits, cover_roll = attack.count_hits(successes), attack.cover_roll
        assert bool(cover) == bool(hits and cover_roll)
        assert not cover or (cover > 0) == (abs(cover) >= cover_roll)
        is_covering = piece.has_any("Covering Fire") or (
            piece.has_any("Limited Covering Fire") and attack.distance <= 1
        )
        target.is_pinned |= is_covering and target.kind == "soldier"
        piece.targets |= {target} if target.side != piece.side else set()
        if attack.is_defensive or attack.weapon == "Headshot":
            assert logged_hits == (hits > 0 and cover <= 0)
            if logged_hits and not attack.is_defensive:
                self.take_event(Event.DISRUPT, target)
            if logged_hits:
                self.disrupt(target)
        else:
            assert logged_hits == (int(not target.hits) if cover > 0 else hits)
            target.hits += logged_hits
        if attack.is_defensive or not target.alive:
            return
        if (attack.is_flame and faces.count(6) >= 3) or (
            target.has_any("Flammable") and self.take_event(Event.DIE, target)[0] >= 5
        ):
            self.destroy(target)

    def disrupt(self, piece):
        if piece.has_any("Lack of Determination") and not piece.is_fanatic:
            self.destroy(piece)
        elif not piece.is_fanatic:
            if "disrupted" not in piece.state and not self.weapons[piece]:
                self.interrupted.add(piece)  # it may be leaving its hex, before any step is logged
            piece.state.add("disrupted")

    def destroy(self, piece):
        self.take_event(Event.DESTROY, piece)
        self.remove(piece)

    def on_disrupt(self, piece, cause, *_):
        if cause == OBSTACLE_CAUSE:
            assert self.has_obstacle(piece.hex, "minefield")
            piece.mine_hit_count += 1
            self.disrupt(piece)
        else:
            self.jammed.remove(piece)
            self.disrupt(piece)
            piece.stays_disrupted = "disrupted" in piece.state

    def check_weapon(self, piece, target, weapon):
        """Check that `piece` may now make an attack by `weapon`, given its earlier ones and its move."""
        earlier, second, advance = self.weapons[piece], piece.get_first(SECOND_ATTACKS), self.advances.get(piece)
        assert piece not in self.movers or advance or weapon == "Firepower"
        assert not piece.carrier or not (piece.is_artillery or piece.carrier in self.movers)
        assert (weapon == "Banzai Charge") == (
            advance == "Banzai Charge" and (not earlier or second == "Double Shot")
        ) or weapon in INDEPENDENT_GUNS
        if weapon in SPECIAL_ATTACKS:
            assert (weapon, earlier) == (piece.get_first(SPECIAL_ATTACKS), [])
            assert weapon not in piece.used_abilities
            piece.used_abilities.add(weapon)
        elif weapon == "Multiturreted":
            assert weapon == second
            weapon += str(self.make_attack(piece, target).is_ahead)
            assert weapon not in earlier
        elif earlier or weapon not in (None, "Banzai Charge"):
            assert second == (weapon if weapon in SECOND_ATTACKS else "Double Shot")
            assert earlier or weapon in (*INDEPENDENT_GUNS, "Firepower")
        else:
            assert second != "Multiturreted" or weapon
        if weapon == "Strafe":
            assert target is not self.last_target
            assert self.get_distance(target, self.last_target) <= 1
        earlier.append(weapon)
        assert len(earlier) <= 2

    def on_attack(self, piece, target_id, *roll, target_side=None):
        assert (piece.side, self.phase) == (self.active_side, Phase.ASSAULT)
        target = self.sides[1 - piece.side if target_side is None else target_side][target_id]
        self.skip_harmless_splashes()
        if self.splashes:
            other, weapon = self.splashes.pop(0)
            assert (piece, target) == (self.attacker, other)
            self.check_shot(self.make_attack(piece, target, weapon=weapon, is_splash=True), *roll)
            return
        assert target.side != piece.side
        self.prepare_speeds()
        if piece is not self.attacker:
            self.finish_activation()
        self.attacker, weapon = piece, self.announced_weapons.pop(piece, None)
        self.check_weapon(piece, target, weapon)
        attack, self.last_target = self.make_attack(piece, target, weapon=weapon), target
        assert attack.dice > 0
        self.check_shot(attack, *roll)
        if (
            weapon == "Rocket Salvo" or (piece.has_any("Blast") and attack.uses_card_dice)
        ) and target.kind != "aircraft":
            near = [each for side in (0, 1) for each in self.list_near(target, side, int(weapon == "Rocket Salvo"))]
            splash_weapon = weapon if weapon == "Rocket Salvo" else None
            self.splashes = [(each, splash_weapon) for each in near if each is not piece and each.kind != "aircraft"]

    def skip_harmless_splashes(self):
        while self.splashes:
            other, weapon = self.splashes[0]
            is_possible = other.is_attackable and self.attacker.alive
            if is_possible and self.make_attack(self.attacker, other, weapon=weapon, is_splash=True).dice:
                return
            self.splashes.pop(0)

    def on_friendly_fire(self, piece, *details):
        self.on_attack(piece, *details, target_side=piece.side)

    def finish_attacks(self):
        self.skip_harmless_splashes()
        assert not self.splashes
        assert not any(each.alive for each in self.jammed)
        if self.attacker:
            self.attacker.has_attacked = self.attacker.has_attacked_this_turn = True
        self.attacker = None

    def is_provoked(self, piece, target):
        distance = self.get_distance(piece, target)
        if target.kind == "aircraft":
            return distance <= (
                4 if piece.has_any("Ace") else 1 if piece.has_any("Antiair") or self.has_antiair_friend(piece) else -1
            )
        if not self.move or self.move.piece is not target or self.move.previous_hex is None:
            return False
        if max(distance, self.distances[piece.hex][self.move.previous_hex]) > 1:
            return False
        if (target.kind, piece.kind) == ("soldier", "vehicle") and not piece.has_any("Overlapping Fire"):
            return distance == 0 and (
                piece.has_any("Awareness") or self.is_commanded(piece, "Command Awareness", "vehicle")
            )
        return True

    def on_defensive_fire(self, piece, target_id, *roll):
        target, is_second_roll = self.sides[1 - piece.side][target_id], self.unfinished_defender is piece
        assert piece.side != self.active_side
        assert "disrupted" not in piece.state
        assert not piece.is_pinned
        assert is_second_roll or piece not in self.defenders or piece.has_any("Suppressive Fire")
        self.defenders.add(piece)
        self.finish_attacks() if not is_second_roll else None
        if (
            piece.has_any("Battlefield Awareness")
            and target.kind == "vehicle"
            and self.get_distance(piece, target) <= 1
        ):
            # The target may have turned to leave. The event that ends its step has that facing.
            target.facing = self.find_facing(piece, target, roll)
        else:
            assert self.is_provoked(piece, target)
        self.check_shot(self.make_attack(piece, target, is_defensive=True), *roll)
        may_fire_again = piece.has_any("Double Shot") and not is_second_roll and target.alive and not roll[-1]
        self.unfinished_defender = piece if may_fire_again else None
        if may_fire_again:  # every player takes the second roll
            assert self.peek_event()[:3] == [Event.DIE, piece.side, self.sides[piece.side].index(piece)]
        else:
            piece.has_attacked = piece.has_attacked_this_turn = True

    def find_facing(self, piece, target, roll):
        for facing in (target.facing, *range(6)):
            target.facing = facing
            attack = self.make_attack(piece, target, is_defensive=True)
            if (attack.dice, attack.defense, attack.count_hits(roll[2]) > 0) == (
                roll[0],
                roll[3],
                bool(roll[4] or roll[5]),
            ):
                break
        return target.facing
