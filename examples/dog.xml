<!-- As in many robots' files, its knees are written straight, which is beyond their stops. -->
<mujoco model="dog">
  <compiler angle="radian"/>
  <default>
    <joint axis="0 1 0" armature="0.01" damping="0.5"/>
    <geom type="capsule" size="0.02"/>
    <motor ctrlrange="-25 25"/>
  </default>
  <worldbody>
    <geom type="plane" size="20 20 1"/>
    <body name="trunk" pos="0 0 0.45">
      <freejoint/>
      <geom type="box" size="0.22 0.08 0.05"/>
      <body name="fore left" pos="0.2 0.13 0">
        <joint name="fore left hip" range="-1 3"/>
        <geom fromto="0 0 0 0 0 -0.2"/>
        <body pos="0 0 -0.2">
          <joint name="fore left knee" range="-2.2 -0.6"/>
          <geom fromto="0 0 0 0 0 -0.2"/>
        </body>
      </body>
      <body name="fore right" pos="0.2 -0.13 0">
        <joint name="fore right hip" range="-1 3"/>
        <geom fromto="0 0 0 0 0 -0.2"/>
        <body pos="0 0 -0.2">
          <joint name="fore right knee" range="-2.2 -0.6"/>
          <geom fromto="0 0 0 0 0 -0.2"/>
        </body>
      </body>
      <body name="hind left" pos="-0.2 0.13 0">
        <joint name="hind left hip" range="-1 3"/>
        <geom fromto="0 0 0 0 0 -0.2"/>
        <body pos="0 0 -0.2">
          <joint name="hind left knee" range="-2.2 -0.6"/>
          <geom fromto="0 0 0 0 0 -0.2"/>
        </body>
      </body>
      <body name="hind right" pos="-0.2 -0.13 0">
        <joint name="hind right hip" range="-1 3"/>
        <geom fromto="0 0 0 0 0 -0.2"/>
        <body pos="0 0 -0.2">
          <joint name="hind right knee" range="-2.2 -0.6"/>
          <geom fromto="0 0 0 0 0 -0.2"/>
        </body>
      </body>
    </body>
  </worldbody>
  <actuator>
    <motor joint="fore left hip"/>
    <motor joint="fore left knee"/>
    <motor joint="fore right hip"/>
    <motor joint="fore right knee"/>
    <motor joint="hind left hip"/>
    <motor joint="hind left knee"/>
    <motor joint="hind right hip"/>
    <motor joint="hind right knee"/>
  </actuator>
</mujoco>
